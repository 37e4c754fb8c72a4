#include "peers.hpp"

#include <utility>

namespace {

__global__ void relax(float* __restrict__ next, const float* __restrict__ now, int n) {
  const int i = blockIdx.y * blockDim.y + threadIdx.y, j = blockIdx.x * blockDim.x + threadIdx.x, at = i * n + j;
  if (i < 1 || j < 1 || i >= n - 1 || j >= n - 1) return;
  next[at] = 0.25F * (now[at - n] + now[at + n] + now[at - 1] + now[at + 1]);
}

} // namespace

void peer_jacobi(float* now, float* next, float* now_on_device, float* next_on_device, int side, int steps) {
  const std::size_t bytes = sizeof(float) * side * side;
  cudaMemcpy(now_on_device, now, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(next_on_device, next, bytes, cudaMemcpyHostToDevice);
  for (int step = 0; step < steps; ++step) {
    relax<<<dim3((side + 63) / 64, (side + 3) / 4), dim3(64, 4)>>>(next_on_device, now_on_device, side);
    std::swap(now_on_device, next_on_device);
  }
  cudaMemcpy(now, now_on_device, bytes, cudaMemcpyDeviceToHost);
  cudaMemcpy(next, next_on_device, bytes, cudaMemcpyDeviceToHost);
}
