// LINK: -lcublas
#include "peers.hpp"

#include <cublas_v2.h>

#include <cmath>

namespace {

constexpr float one = 1, zero = 0;

/// In its default mode, cuBLAS does not use TF32. It stores matrices by columns.
cublasHandle_t blas() {
  static cublasHandle_t handle = nullptr;
  if (!handle) cublasCreate(&handle);
  return handle;
}

const dim3 group(32, 8);
dim3 grid(int n) { return {(n + group.x - 1) / group.x, (n + group.y - 1) / group.y}; }

__global__ void min_plus(float* c, const float* a, const float* b, int n) {
  const int i = blockIdx.y * blockDim.y + threadIdx.y, j = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n || j >= n) return;
  float least = INFINITY;
  for (int k = 0; k < n; ++k) least = fminf(least, a[i * n + k] + b[k * n + j]);
  c[i * n + j] = least;
}

__global__ void distances(float* c, const float* a, const float* b, int n, int dimensions) {
  const int i = blockIdx.y * blockDim.y + threadIdx.y, j = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n || j >= n) return;
  float sum = 0;
  for (int k = 0; k < dimensions; ++k) {
    const float difference = a[i * dimensions + k] - b[j * dimensions + k];
    sum += difference * difference;
  }
  c[i * n + j] = sqrtf(sum);
}

} // namespace

void peer_times_vector(float* y, const float* a, const float* x, int n, bool transposed) {
  cublasSgemv(blas(), transposed ? CUBLAS_OP_N : CUBLAS_OP_T, n, n, &one, a, n, x, 1, &zero, y, 1);
}

void peer_transpose(float* out, const float* a, int n) {
  cublasSgeam(blas(), CUBLAS_OP_T, CUBLAS_OP_N, n, n, &one, a, n, &zero, out, n, out, n);
}

void peer_product(float* c, const float* a, const float* b, int n) {
  cublasSgemm(blas(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, c, n);
}

void peer_min_plus(float* c, const float* a, const float* b, int n) { min_plus<<<grid(n), group>>>(c, a, b, n); }

void peer_distances(float* c, const float* a, const float* b, int n, int dimensions) {
  distances<<<grid(n), group>>>(c, a, b, n, dimensions);
}
