// The translator reads a file without OpenMP, so any static variable may be one of those that this directive names.
// RUN: %pcc --verify %s -- -std=c++20 -fopenmp
int factor = 1;
#pragma omp threadprivate(factor)
int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

void scale(int* out, int n) {
  [[parallel("cpu")]] for (int i = 0; i < n; ++i) // expected-note {{"independent"}}
    out[i] = factor * fibonacci(i); // expected-warning {{each thread may have its own 'factor'}}
  [[parallel("cpu")]] for (int i = 0; i < n; ++i) out[i] = fibonacci(i);
}
