#pragma once
#include <cstddef>
#include <memory>

void* peer_allocate_pinned(std::size_t bytes);
void peer_free_pinned(void* memory);
template <class T> std::unique_ptr<T[], void (*)(void*)> peer_pinned(std::size_t n) {
  return {static_cast<T*>(peer_allocate_pinned(n * sizeof(T))), peer_free_pinned};
}

/// `values[i] += 1` for each i below `n`.
void peer_increment(int* values, std::size_t n);
/// `total[i] += weight * input[i]`.
void peer_accumulate(long* total, const long* input, long weight, std::size_t n);
/// Copies `n` floats up, doubles them, and copies them down.
void peer_round_trip(float* pinned, float* on_device, std::size_t n);
/// `out[i]` is the sum over a and b below `taps` of `in[i + a] * in[i + b] * (a + 2 * b)`.
void peer_short_loops(float* out, const float* in, int taps, std::size_t n);
