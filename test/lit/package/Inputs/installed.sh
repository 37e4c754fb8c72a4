# installed.sh FOLDER CMAKE COMPILER [TREE...]: builds FOLDER/my project against FOLDER/moved, with the trees hidden.
set -ex
cd "$1"
cmake=$2
export CXX=$3 PCC_CACHE_DIR=$1/cache
for tree in "${@:4}"; do
  if [[ -e $tree ]]; then mount -t tmpfs hidden "$tree"; fi
done

moved/bin/pcc-info | grep cpu
moved/bin/pcc --emit=opencl "my project/source/sum.cpp" -- -std=c++20 | grep kernel

for generator in Ninja "Unix Makefiles"; do
  echo 'constexpr int factor = 2;' > "my project/include/factor.hpp"
  "$cmake" -S "my project" -B "$generator" -G "$generator" -DCMAKE_PREFIX_PATH="$PWD/moved" \
    -DCMAKE_CXX_COMPILER_LAUNCHER=env
  "$cmake" --build "$generator"
  bash check.sh "$generator/program" 10200
  "$cmake" --build "$generator" | (! grep Building)
  echo 'constexpr int factor = 4;' > "my project/include/factor.hpp"
  "$cmake" --build "$generator"
  bash check.sh "$generator/program" 20100
done

export PKG_CONFIG_PATH=moved/lib/pkgconfig
echo '#include <pcc/pcc.hpp>
int main() { return pcc::devices().empty(); }' > plain.cpp
"$CXX" -std=c++20 plain.cpp $(pkg-config --cflags --libs pcc) -o plain
./plain
