#include "../peer.hpp"
#include "peers.hpp"

#include <cub/cub.cuh>
#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/find.h>
#include <thrust/reduce.h>
#include <thrust/transform.h>

namespace {

/// Calls a routine of CUB's, first to ask how much memory it needs. That memory is kept for the next call.
template <class Routine> void with_workspace(const Routine& routine) {
  static void* workspace = nullptr;
  static std::size_t held = 0;
  std::size_t bytes = 0;
  routine(nullptr, bytes);
  if (bytes > held) bench::peer::release(workspace), workspace = bench::peer::allocate(held = bytes);
  routine(workspace, bytes);
}

} // namespace

void peer_prefix_sum(int* sums, const int* x, int n) {
  with_workspace([&](void* memory, std::size_t& bytes) { cub::DeviceScan::InclusiveSum(memory, bytes, x, sums, n); });
}

int peer_filter(int* kept, const int* x, int n) {
  static int* const counted = static_cast<int*>(bench::peer::allocate(sizeof(int)));
  with_workspace(
      [&](void* memory, std::size_t& bytes) { cub::DeviceSelect::If(memory, bytes, x, kept, counted, n, is_even()); });
  int count = 0;
  bench::peer::copy(&count, counted, sizeof count);
  return count;
}

long peer_pipeline(int* mapped, int* kept, const int* x, int n) {
  thrust::transform(thrust::device, x, x + n, mapped, scramble());
  return thrust::reduce(thrust::device, kept, thrust::copy_if(thrust::device, mapped, mapped + n, kept, is_even()), 0L);
}

int peer_find(const int* x, int n) { return int(thrust::find_if(thrust::device, x, x + n, is_negative()) - x); }

void peer_sort(int* sorted, const int* x, int n) {
  with_workspace(
      [&](void* memory, std::size_t& bytes) { cub::DeviceRadixSort::SortKeys(memory, bytes, x, sorted, n); });
}

void peer_sort(record* sorted, const record* x, int n) {
  cudaMemcpyAsync(sorted, x, n * sizeof(record), cudaMemcpyDeviceToDevice);
  with_workspace([&](void* memory, std::size_t& bytes) {
    cub::DeviceMergeSort::StableSortKeys(memory, bytes, sorted, n, by_key());
  });
}
