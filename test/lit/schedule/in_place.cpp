// Where two arrays may be one, the host still shares out all the collapsed loops, and may use vectors.
// RUN: %pcc --no-spirv %s -o - -- -std=c++20 | grep -E '^namespace .*_line|void task_fallback.*_body' | FileCheck %s

// CHECK-LABEL: namespace update_line
// CHECK-NEXT:  PCC_VECTORS({{.*}} task_fallback_body
// CHECK-NEXT:  PCC_BASELINE({{.*}} task_fallback2_body
void update(double* out, const double* in, int n) {
  [[parallel]] for (int field = 0; field < 4; ++field)
    for (int i = 0; i < n; ++i) out[field * n + i] = 2 * in[field * n + i];
}

// CHECK-LABEL: namespace reverse_line
// CHECK-NOT:   PCC_VECTORS
void reverse(double* out, const double* in, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) out[i] = in[n - i];
}
