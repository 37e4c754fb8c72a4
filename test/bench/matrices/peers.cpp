// LINK: -lopenblas
#include "peers.hpp"

#include <cblas.h>

#include <algorithm>
#include <cmath>

void peer_times_vector(float* y, const float* a, const float* x, int n, bool transposed) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    float sum = 0;
    if (transposed) {
      for (int j = 0; j < n; ++j) sum += a[j * n + i] * x[j];
    } else {
#pragma omp simd reduction(+ : sum)
      for (int j = 0; j < n; ++j) sum += a[i * n + j] * x[j];
    }
    y[i] = sum;
  }
}

void peer_transpose(float* out, const float* a, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) out[j * n + i] = a[i * n + j];
}

void peer_product(float* c, const float* a, const float* b, int n) {
  cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n);
}

void peer_min_plus(float* c, const float* a, const float* b, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      float least = INFINITY;
      for (int k = 0; k < n; ++k) least = std::min(least, a[i * n + k] + b[k * n + j]);
      c[i * n + j] = least;
    }
}

void peer_distances(float* c, const float* a, const float* b, int n, int dimensions) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      float sum = 0;
#pragma omp simd reduction(+ : sum)
      for (int k = 0; k < dimensions; ++k) {
        const float difference = a[i * dimensions + k] - b[j * dimensions + k];
        sum += difference * difference;
      }
      c[i * n + j] = std::sqrt(sum);
    }
}
