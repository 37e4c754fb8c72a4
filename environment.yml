# Builds pcc without Debian or root: conda env create -f environment.yml && conda activate pcc
name: pcc
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake>=3.25
  - ninja
  - pkg-config
  - llvmdev=22
  - clangdev=22
  - isl
  - gmp
  - fmt
  - nlohmann_json
  - xxhash
  - opencl-headers
  - level-zero-devel
  - cli11
  - zlib
  - zstd
  - libxml2-devel
