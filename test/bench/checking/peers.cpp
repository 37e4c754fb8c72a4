#include "peers.hpp"

void serial_saxpy(float* y, const float* x, float a, int n) {
  for (int i = 0; i < n; ++i) y[i] += a * x[i];
}

void serial_scatter(float* out, const float* in, const int* place, int n) {
  for (int i = 0; i < n; ++i) out[place[i]] = in[i];
}

void serial_product(float* c, const float* a, const float* b, int n) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      float sum = 0;
      for (int k = 0; k < n; ++k) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}
