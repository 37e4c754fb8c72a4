#include "peers.hpp"

void peer_triad(float* out, const float* a, const float* b, float scale, std::size_t n) {
#pragma omp parallel for simd
  for (std::size_t i = 0; i < n; ++i) out[i] = a[i] + scale * b[i];
}

float peer_sum(const float* values, std::size_t n) {
  float total = 0;
#pragma omp parallel for simd reduction(+ : total)
  for (std::size_t i = 0; i < n; ++i) total += values[i];
  return total;
}
