// On the host, a long sum of scattered values has two partial sums, and a loaded pointer needs no look-up.
// RUN: %pcc --no-spirv %s -o - -- -std=c++20 | FileCheck %s
// RUN: %pcc --no-spirv --strict-fp %s -o - -- -std=c++20 | not grep 'sum_lane[s]_.2.;$'

// CHECK-LABEL: void PCC_OWN(task_rows_body)(
// CHECK-NOT:   segments_[
// CHECK:       double sum_lanes_[2]
// CHECK-NOT:   segments_[
// CHECK-LABEL: void PCC_OWN(task_fallback)(
// CHECK:       segments_[
void product(int n, double** values, int** columns, const int* lengths, const double* x, double* y) {
  [[parallel]] for (int i = 0; i < n; ++i) {
    double sum = 0;
    for (int k = 0; k < lengths[i]; ++k) sum += values[i][k] * x[columns[i][k]];
    y[i] = sum;
  }
}
