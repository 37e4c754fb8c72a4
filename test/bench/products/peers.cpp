// LINK: -lopenblas
#include "peers.hpp"

#include <cblas.h>

namespace {

template <class Sum, class Factor> void product(Sum* c, const Factor* a, const Factor* b, int n, bool transposed) {
  const int down = transposed ? 1 : n, across = transposed ? n : 1;
#pragma omp parallel for
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      Sum sum = 0;
#pragma omp simd reduction(+ : sum)
      for (int k = 0; k < n; ++k) sum += Sum(a[i * n + k]) * Sum(b[k * down + j * across]);
      c[i * n + j] = sum;
    }
}

} // namespace

void peer_product(double* c, const double* a, const double* b, int n, bool transposed) {
  cblas_dgemm(CblasRowMajor, CblasNoTrans, transposed ? CblasTrans : CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n);
}

void peer_product(int* c, const signed char* a, const signed char* b, int n, bool transposed) {
  product(c, a, b, n, transposed);
}

void peer_product(float* c, const void* a, const void* b, int n, bool transposed) {
  product(c, static_cast<const _Float16*>(a), static_cast<const _Float16*>(b), n, transposed);
}
