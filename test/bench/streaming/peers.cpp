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

float peer_dot(const float* a, const float* b, std::size_t n) {
  float total = 0;
#pragma omp parallel for simd reduction(+ : total)
  for (std::size_t i = 0; i < n; ++i) total += a[i] * b[i];
  return total;
}

int peer_arg_max(const float* values, std::size_t n) {
  std::size_t place = 0;
#pragma omp parallel
  {
    std::size_t own = 0;
    float best = values[0];
#pragma omp for
    for (std::size_t i = 0; i < n; ++i)
      if (values[i] > best) {
        best = values[i];
        own = i;
      }
#pragma omp critical
    if (best > values[place] || (best == values[place] && own < place)) place = own;
  }
  return int(place);
}

float peer_three_loops(float* y, const float* x, float a, std::size_t n) {
#pragma omp parallel for simd
  for (std::size_t i = 0; i < n; ++i) y[i] *= a;
#pragma omp parallel for simd
  for (std::size_t i = 0; i < n; ++i) y[i] += x[i];
  // So many positive terms would drift too far in a few floats.
  double total = 0;
#pragma omp parallel for simd reduction(+ : total)
  for (std::size_t i = 0; i < n; ++i) total += y[i] * y[i];
  return float(total);
}
