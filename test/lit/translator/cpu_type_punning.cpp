// Pointers to different types may meet in a "cpu" body only without strict aliasing.
// RUN: %pcc --explain=verbose %s -- -std=c++20 | FileCheck --check-prefix=STRICT %s
// RUN: %pcc --explain=verbose %s -- -std=c++20 -fno-strict-aliasing | FileCheck %s
int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

// STRICT: runs on the CPU's threads
// STRICT-NOT: a test before the loop
// CHECK: a test before the loop
void convert(const float* in, int* out, int n) {
  [[parallel("cpu")]] for (int i = 0; i < n; ++i) out[i] = fibonacci(int(in[i]));
}
