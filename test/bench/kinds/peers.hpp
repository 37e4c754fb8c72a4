// Variations on the matrix product, and all pairs. Each kind gives one element of its result, and both sides call that.
#pragma once
#include <cmath>

#ifdef __CUDACC__
#define BENCH_ANYWHERE __host__ __device__
#else
#define BENCH_ANYWHERE
#endif

/// The inputs have `n` columns, and `Sum` is wider than the data in the reference.
template <class T> struct plain_product {
  using type = T;
  template <class Sum> BENCH_ANYWHERE static Sum at(const T* a, const T* b, int n, int /*batch*/, int i, int j) {
    Sum sum = 0;
    for (int k = 0; k < n; ++k) sum += Sum(a[i * n + k]) * b[k * n + j];
    return sum;
  }
};

struct transposed_product {
  using type = float;
  template <class Sum>
  BENCH_ANYWHERE static Sum at(const float* a, const float* b, int n, int /*batch*/, int i, int j) {
    Sum sum = 0;
    for (int k = 0; k < n; ++k) sum += Sum(a[k * n + i]) * b[j * n + k];
    return sum;
  }
};

struct batched_product {
  using type = float;
  template <class Sum> BENCH_ANYWHERE static Sum at(const float* a, const float* b, int n, int batch, int i, int j) {
    return plain_product<float>::at<Sum>(a + batch * n * n, b + batch * n * n, n, 0, i, j);
  }
};

/// A bias for each column, which is the first row of `b`, and a rectifier.
struct dense_layer {
  using type = float;
  template <class Sum>
  BENCH_ANYWHERE static Sum at(const float* a, const float* b, int n, int /*batch*/, int i, int j) {
    const Sum sum = plain_product<float>::at<Sum>(a, b, n, 0, i, j) + b[j];
    return sum > 0 ? sum : 0;
  }
};

struct body {
  float x, y, z, mass;
};

template <class Real> struct pull_on {
  BENCH_ANYWHERE pull_on(const body* bodies, int n, int i) {
    for (int j = 0; j < n; ++j) {
      const Real dx = bodies[j].x - bodies[i].x, dy = bodies[j].y - bodies[i].y, dz = bodies[j].z - bodies[i].z;
      const Real inverse = 1 / std::sqrt(dx * dx + dy * dy + dz * dz + 0.01F);
      const Real scale = bodies[j].mass * inverse * inverse * inverse;
      x += scale * dx, y += scale * dy, z += scale * dz;
    }
  }
  Real x = 0, y = 0, z = 0;
};

template <class Kind, class T = typename Kind::type>
void peer_elements(T* c, const T* a, const T* b, int n, int batches);
void peer_pulls(float* pulls, const body* bodies, int n);

#define BENCH_INSTANTIATE_PEERS                                                                                        \
  template void peer_elements<plain_product<double>>(double*, const double*, const double*, int, int);                 \
  template void peer_elements<plain_product<int>>(int*, const int*, const int*, int, int);                             \
  template void peer_elements<transposed_product>(float*, const float*, const float*, int, int);                       \
  template void peer_elements<batched_product>(float*, const float*, const float*, int, int);                          \
  template void peer_elements<dense_layer>(float*, const float*, const float*, int, int);
