// PCC_PROFILE charges each loop for its copies, those that bring its results back later too, and names the loops whose
// copies take longer than their work. Which those are depends on the machine, so the verdicts are held to the table.
// RUN: %pcc-c++ --no-spirv -g -O1 %s -o %t
// RUN: env PCC_DEVICE=opencl %t
// RUN: env PCC_DEVICE=opencl PCC_PROFILE=1 %t 2> %t.table
// RUN: FileCheck %s --implicit-check-not='outside loops' < %t.table
// RUN: FileCheck %s --check-prefix=HOST < %t.table
// RUN: awk '/spends more on copies than on work/ { named[$1] = 1 } \
// RUN:      $2 == "opencl:0" && $6 != $4 { due[$1 ":"] = $6 > $4 } \
// RUN:      END { for (loop in due) if (due[loop] != (loop in named)) exit 1 }' %t.table

#include <cstring>

// CHECK: loop device calls work ms GB/s copy ms MB moved compile ms pcc ms
const int n = 1'000'000;
int first[n], second[n];

int main() {
  for (int round = 0; round < 5; ++round) {
    // CHECK-DAG: profile.cpp:[[@LINE+1]] opencl:0 5 {{[0-9.]+ [0-9.]+ [0-9.]+}} 4.0{{[0-9]+}} {{[0-9.]+ [0-9.]+$}}
    [[parallel]] for (int i = 0; i < n; ++i) first[i] = i + round;
    // CHECK-DAG: profile.cpp:[[@LINE+1]] opencl:0 5 {{[0-9.]+ [0-9.]+ [0-9.]+}} 2.0{{[0-9]+}} {{[0-9.]+ [0-9.]+$}}
    [[parallel]] for (int i = 0; i < n / 2; ++i) second[i] = i - round;
  }
  // HOST: host access times ms MB fetched
  // HOST-DAG: profile.cpp:[[@LINE+1]] 1 {{[0-9.]+}} 0.004
  if (first[7] != 11) return 1;
  static int copy[n / 2];
  // HOST-DAG: profile.cpp:[[@LINE+1]] {{[0-9]+ [0-9.]+}} 2.0
  std::memcpy(copy, second, sizeof copy - (first[7] - 11));
  return copy[first[7]] == 7 ? 0 : 1;
}

// HOST: waiting for devices
// HOST: pcc itself
// HOST: from start to exit
