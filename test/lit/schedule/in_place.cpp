// Where two arrays may be one, the host still shares out all the collapsed loops, and may use vectors.
// RUN: %pcc %s -o - -- -std=c++20 | grep -E '^#define PCC_KERNEL |^PCC_.* void PCC_OWN.task_' | FileCheck %s

// One store after all loads: the tuned tasks themselves allow overlap.
// CHECK-LABEL: PCC_KERNEL update_line
// CHECK-NOT:   __restrict
// CHECK:       PCC_VECTORS({{.*}} PCC_OWN(task_vectors2)(
// CHECK-NOT:   {{__restrict|PCC_VECTORS}}
// CHECK:       PCC_RARELY_RUN({{.*}} PCC_OWN(task_fallback)(
void update(double* out, const double* in, int n) {
  [[parallel]] for (int field = 0; field < 4; ++field)
    for (int i = 0; i < n; ++i) out[field * n + i] = 2 * in[field * n + i];
}

// CHECK-LABEL: PCC_KERNEL update_both_line
// CHECK:       PCC_VECTORS({{.*}} __restrict
// CHECK:       PCC_VECTORS({{.*}} PCC_OWN(task_fallback)(
// CHECK-NEXT:  PCC_RARELY_RUN({{.*}} PCC_OWN(task_fallback2)(
void update_both(double* out, double* also, const double* in, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) out[i] = 2 * in[i], also[i] = 3 * in[i];
}

// CHECK-LABEL: PCC_KERNEL reverse_line
// CHECK-NOT:   PCC_VECTORS({{.*}} PCC_OWN(task_fallback
void reverse(double* out, const double* in, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) out[i] = in[n - i];
}
