// LINK: -lcublas
#include "../peer.hpp"
#include "peers.hpp"

#include <cub/device/device_reduce.cuh>
#include <cublas_v2.h>
#include <thrust/iterator/counting_iterator.h>

namespace {

constexpr unsigned group = 256;

__global__ void triad(float4* out, const float4* a, const float4* b, float scale, std::size_t quads) {
  const std::size_t i = std::size_t(blockIdx.x) * group + threadIdx.x;
  if (i >= quads) return;
  const float4 x = a[i], y = b[i];
  out[i] = {x.x + scale * y.x, x.y + scale * y.y, x.z + scale * y.z, x.w + scale * y.w};
}

/// Runs `reduce(scratch, scratch_bytes, result)` and fetches the result. The scratch memory is kept between calls.
template <class T, class Reduce> T fetch_reduction(const Reduce& reduce) {
  std::size_t bytes = 1 << 20;
  static void* const scratch = bench::peer::allocate(bytes);
  static T* const result = static_cast<T*>(bench::peer::allocate(sizeof(T)));
  reduce(scratch, bytes, result);
  T value;
  bench::peer::copy(&value, result, sizeof(T));
  return value;
}

struct product {
  const float *a, *b;
  __device__ float operator()(int i) const { return a[i] * b[i]; }
};

struct greatest {
  float value;
  cuda::std::int64_t place;
};

} // namespace

/// `n` is a multiple of 4.
void peer_triad(float* out, const float* a, const float* b, float scale, std::size_t n) {
  triad<<<(n / 4 + group - 1) / group, group>>>(reinterpret_cast<float4*>(out), reinterpret_cast<const float4*>(a),
                                                reinterpret_cast<const float4*>(b), scale, n / 4);
}

float peer_sum(const float* values, std::size_t n) {
  return fetch_reduction<float>([&](void* scratch, std::size_t bytes, float* total) {
    cub::DeviceReduce::Sum(scratch, bytes, values, total, int(n));
  });
}

float peer_dot(const float* a, const float* b, std::size_t n) {
  return fetch_reduction<float>([&](void* scratch, std::size_t bytes, float* total) {
    cub::DeviceReduce::TransformReduce(scratch, bytes, thrust::counting_iterator<int>(0), total, int(n),
                                       cuda::std::plus<>(), product{a, b}, 0.0F);
  });
}

int peer_arg_max(const float* values, std::size_t n) {
  return int(fetch_reduction<greatest>([&](void* scratch, std::size_t bytes, greatest* found) {
               cub::DeviceReduce::ArgMax(scratch, bytes, values, &found->value, &found->place, n);
             }).place);
}

float peer_three_loops(float* y, const float* x, float a, std::size_t n) {
  static cublasHandle_t blas = nullptr;
  if (!blas) cublasCreate(&blas);
  const float one = 1;
  float total = 0;
  cublasSscal(blas, int(n), &a, y, 1);
  cublasSaxpy(blas, int(n), &one, x, 1, y, 1);
  cublasSdot(blas, int(n), y, 1, y, 1, &total);
  return total;
}
