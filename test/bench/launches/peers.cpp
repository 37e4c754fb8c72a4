#include "peers.hpp"

#include "../../../examples/periodogram.hpp"

void peer_tiled_product(float* c, const float* a, const float* b, int n) {
#pragma omp parallel for collapse(2)
  for (int top = 0; top < n; top += product_tile)
    for (int left = 0; left < n; left += product_tile) {
      float sums[product_tile][product_tile] = {};
      for (int first = 0; first < n; first += product_tile)
        for (int y = 0; y < product_tile; ++y)
          for (int k = first; k < first + product_tile; ++k)
#pragma omp simd
            for (int x = 0; x < product_tile; ++x) sums[y][x] += a[(top + y) * n + k] * b[k * n + left + x];
      for (int y = 0; y < product_tile; ++y) std::ranges::copy(sums[y], c + (top + y) * n + left);
    }
}

void peer_tiled_search(double* power, int frequencies, double step, const double* time, const double* value,
                       const double* weight, int points) {
#pragma omp parallel for
  for (int f = 0; f < frequencies; ++f) {
    sine_fit fit(step * (f + 1));
    for (int p = 0; p < points; ++p) fit.add(time[p], value[p], weight[p]);
    power[f] = fit.power();
  }
}

void peer_count(int* values, std::size_t n) {
  for (std::size_t i = 0; i < n; ++i) values[i] += 1;
}
