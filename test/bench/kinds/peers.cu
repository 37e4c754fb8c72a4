#include "peers.hpp"

namespace {

template <class Kind, class T> __global__ void elements(T* c, const T* a, const T* b, int n) {
  const int i = blockIdx.y * blockDim.y + threadIdx.y, j = blockIdx.x * blockDim.x + threadIdx.x, batch = blockIdx.z;
  if (i < n && j < n) c[(batch * n + i) * n + j] = Kind::template at<T>(a, b, n, batch, i, j);
}

__global__ void pulls_on_all(float* __restrict__ pulls, const body* __restrict__ bodies, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const pull_on<float> pull(bodies, n, i);
  pulls[i] = pull.x, pulls[n + i] = pull.y, pulls[2 * n + i] = pull.z;
}

} // namespace

template <class Kind, class T> void peer_elements(T* c, const T* a, const T* b, int n, int batches) {
  elements<Kind><<<dim3((n + 31) / 32, (n + 7) / 8, batches), dim3(32, 8)>>>(c, a, b, n);
}
BENCH_INSTANTIATE_PEERS

void peer_pulls(float* pulls, const body* bodies, int n) { pulls_on_all<<<(n + 127) / 128, 128>>>(pulls, bodies, n); }
