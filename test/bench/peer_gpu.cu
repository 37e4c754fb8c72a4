#include "peer.hpp"

#include <stdexcept>

namespace bench::peer {
namespace {

void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

} // namespace

bool is_gpu() { return true; }

void* allocate(std::size_t bytes) {
  void* memory = nullptr;
  require(cudaMalloc(&memory, bytes));
  return memory;
}

void release(void* memory) { cudaFree(memory); }

void copy(void* to, const void* from, std::size_t bytes) { require(cudaMemcpy(to, from, bytes, cudaMemcpyDefault)); }

void wait() {
  require(cudaDeviceSynchronize());
  require(cudaGetLastError());
}

} // namespace bench::peer
