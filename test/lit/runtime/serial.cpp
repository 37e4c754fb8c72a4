// Under PCC_DEVICE=serial the loops run as they are written, so gcov counts their lines and gdb sees their variables.
//
// REQUIRES: gdb
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: env PCC_CXX=g++ %pcc-c++ -std=c++20 -g --coverage -c %s -o serial.o
// RUN: env PCC_CXX=g++ %pcc-c++ --coverage serial.o -o serial
// RUN: env PCC_DEVICE=serial PCC_STATS=stats.json ./serial 2>&1 | FileCheck %s --implicit-check-not=warning
// RUN: FileCheck %s --check-prefix=STATS < stats.json
// RUN: gcov --stdout serial.o | FileCheck %s --check-prefix=GCOV
// RUN: env PCC_DEVICE=serial gdb -batch -ex 'break serial.cpp:%(line+20) if i == 7' -ex run -ex 'print squares[i - 1]' \
// RUN:   ./serial | FileCheck %s --check-prefix=GDB
//
// CHECK: 328350 9801 99
// STATS: "serial":4
// GCOV: {{^ +100\*?}}: {{.*}} squares[i] = {{i}} * i;
// GDB: $1 = 36
#include <pcc/pcc.hpp>

#include <cstdio>
#include <string>

int main() {
  constexpr int n = 100;
  int squares[n];
  pcc::buffer<int> copy(n);
  std::string names[n];
  int sum = 0;
  // These two would be fused.
  [[parallel]] for (int i = 0; i < n; ++i)
    squares[i] = i * i;
  [[parallel]] for (int i = 0; i < n; ++i)
    sum += squares[i];
  pcc::launch(pcc::grid(n), [&](pcc::kernel_context item) { copy[item.global_id(0)] = squares[item.global_id(0)]; });
  [[parallel("cpu")]] for (int i = 0; i < n; ++i)
    names[i] = std::to_string(i);
  std::printf("%d %d %s\n", sum, copy.view()[n - 1], names[n - 1].c_str());
}
