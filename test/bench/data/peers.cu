#include "peers.hpp"

#include <stdexcept>

namespace {

constexpr unsigned group = 256;

unsigned groups(std::size_t n) { return (n + group - 1) / group; }
__device__ std::size_t index() { return std::size_t(blockIdx.x) * group + threadIdx.x; }

__global__ void increment(int* values, std::size_t n) {
  if (index() < n) values[index()] += 1;
}

__global__ void accumulate(long* total, const long* input, long weight, std::size_t n) {
  if (index() < n) total[index()] += weight * input[index()];
}

__global__ void twice(float* values, std::size_t n) {
  if (index() < n) values[index()] *= 2;
}

__global__ void short_loops(float* __restrict__ out, const float* __restrict__ in, int taps, std::size_t n) {
  const std::size_t i = index();
  if (i >= n) return;
  float sum = 0;
  for (int a = 0; a < taps; ++a)
    for (int b = 0; b < taps; ++b) sum += in[i + a] * in[i + b] * float(a + 2 * b);
  out[i] = sum;
}

} // namespace

void* peer_allocate_pinned(std::size_t bytes) {
  void* memory = nullptr;
  if (cudaMallocHost(&memory, bytes) != cudaSuccess) throw std::runtime_error("no pinned memory");
  return memory;
}

void peer_free_pinned(void* memory) { cudaFreeHost(memory); }

void peer_increment(int* values, std::size_t n) { increment<<<groups(n), group>>>(values, n); }

void peer_accumulate(long* total, const long* input, long weight, std::size_t n) {
  accumulate<<<groups(n), group>>>(total, input, weight, n);
}

void peer_round_trip(float* pinned, float* on_device, std::size_t n) {
  cudaMemcpyAsync(on_device, pinned, n * sizeof(float), cudaMemcpyHostToDevice);
  twice<<<groups(n), group>>>(on_device, n);
  cudaMemcpyAsync(pinned, on_device, n * sizeof(float), cudaMemcpyDeviceToHost);
  cudaStreamSynchronize(nullptr);
}

void peer_short_loops(float* out, const float* in, int taps, std::size_t n) {
  short_loops<<<groups(n), group>>>(out, in, taps, n);
}
