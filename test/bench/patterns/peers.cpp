#include "peers.hpp"

#include <algorithm>

void peer_stencil(float* out, const float* a, int n, int rank) {
#pragma omp parallel for
  for (int i = 1; i < n - 1; ++i) {
    if (rank == 2) {
#pragma omp simd
      for (int at = i * n + 1; at < i * n + n - 1; ++at)
        out[at] = 0.2F * (a[at] + a[at - 1] + a[at + 1] + a[at - n] + a[at + n]);
      continue;
    }
    for (int row = i * n + 1; row < i * n + n - 1; ++row) {
#pragma omp simd
      for (int at = row * n + 1; at < row * n + n - 1; ++at)
        out[at] = 0.2F * (a[at] + a[at - 1] + a[at + 1] + a[at - n] + a[at + n] + a[at - n * n] + a[at + n * n]);
    }
  }
}

void peer_histogram(unsigned* bins, const unsigned char* bytes, std::size_t n) {
  std::fill_n(bins, 256, 0);
#pragma omp parallel for reduction(+ : bins[ : 256])
  for (std::size_t i = 0; i < n; ++i) ++bins[bytes[i]];
}

void peer_sparse(float* y, int* start, int* column, float* entry, float* x, int rows, int /*entries*/) {
#pragma omp parallel for
  for (int r = 0; r < rows; ++r) {
    float sum = 0;
    for (int k = start[r]; k < start[r + 1]; ++k) sum += entry[k] * x[column[k]];
    y[r] = sum;
  }
}

void peer_periodogram(double* power, const double* time, const double* value, int frequencies, int points) {
#pragma omp parallel for
  for (int f = 0; f < frequencies; ++f) power[f] = power_at(f, time, value, points);
}
