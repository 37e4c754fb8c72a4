cmake_minimum_required(VERSION 3.25)
project(pcc VERSION 0.2.0 LANGUAGES C CXX DESCRIPTION "Runs marked C and C++ loops on GPUs and CPU threads")

option(PCC_BUILD_TRANSLATOR "Build pcc and pcc-c++, which need LLVM and Clang" ON)
option(PCC_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree is laid out like an installation, so that pcc-c++ finds its parts in the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib>)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/runtime/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)

find_program(PCC_CCACHE ccache)
if(PCC_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${PCC_CCACHE})
endif()

# With no build type: optimised, with assertions. Designated initialisers leave out fields on purpose.
add_compile_options($<$<CONFIG:>:-O2> -Wall -Wextra -Wno-missing-field-initializers)

# Device code is compressed by the translator and decompressed by the runtime.
find_path(PCC_ZSTD_HEADERS zstd.h REQUIRED)
find_library(PCC_ZSTD_LIBRARY zstd REQUIRED)
add_library(pcc_zstd INTERFACE)
target_include_directories(pcc_zstd SYSTEM INTERFACE ${PCC_ZSTD_HEADERS})
target_link_libraries(pcc_zstd INTERFACE ${PCC_ZSTD_LIBRARY})

add_subdirectory(runtime)
add_library(pcc::pcc ALIAS pcc)
if(PCC_BUILD_TRANSLATOR)
  include(cmake/llvm.cmake)
  add_subdirectory(compiler)
endif()
add_subdirectory(tools)

include(cmake/pcc-translate.cmake)
include(cmake/install.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/package.cmake)
endif()

if(PCC_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
