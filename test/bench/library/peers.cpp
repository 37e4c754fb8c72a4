#include "peers.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#define PARALLEL _Pragma("omp parallel for")
#define PARALLEL_NEST _Pragma("omp parallel for collapse(2)")

namespace peer {

#include "nests.inc"

int arg_max(const float* a, int n) {
  using candidate = std::pair<float, int>; // a value, and its place negated
#pragma omp declare reduction(greatest:candidate : omp_out = std::max(omp_out, omp_in)) initializer(omp_priv = omp_orig)
  candidate best{-INFINITY, 0};
#pragma omp parallel for reduction(greatest : best)
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      if (a[i * n + j] > best.first) best = {a[i * n + j], -(i * n + j)};
  return -best.second;
}

void scatter_add(float* bins, const int* keys, const float* weights, int count) {
  for (int i = 0; i < count; ++i) bins[keys[i]] += weights[i];
}

} // namespace peer
