// Schedules take the sizes of sub-groups and of work-groups from the target.
// RUN: %pcc --emit=ir %s -o %t.ir
// RUN: %pcc-opt %t.ir --schedule=gpu/several-iterations-each | FileCheck %s -DSPACING=32 -DGROUP=256
// RUN: %pcc-opt %t.ir --schedule=gpu/several-iterations-each --sub-group-size=64 --group-size=128 \
// RUN:   | FileCheck %s -DSPACING=64 -DGROUP=128
// CHECK: step bundled
// CHECK: group_size [[GROUP]]
// CHECK: i_place{{.*}} % [[SPACING]]

// RUN: not %pcc-opt %t.ir --sub-group-size=24 2>&1 | FileCheck %s --check-prefix=ODD
// ODD: error: --sub-group-size takes 8, 16, 32 or 64
void twice(float* x, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) x[i] *= 2;
}
