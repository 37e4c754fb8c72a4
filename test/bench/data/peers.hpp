#pragma once
#include <cstddef>
#include <memory>

using pinned_floats = std::unique_ptr<float[], void (*)(float*)>;
pinned_floats peer_pinned(std::size_t n);

/// `values[i] += 1` for each i below `n`.
void peer_increment(int* values, std::size_t n);
/// `total[i] += weight * input[i]`.
void peer_accumulate(float* total, const float* input, float weight, std::size_t n);
/// Copies `n` floats up, doubles them, and copies them down.
void peer_round_trip(float* pinned, float* on_device, std::size_t n);
/// Copies both grids up, runs the steps, and copies both down.
void peer_jacobi(float* now, float* next, float* now_on_device, float* next_on_device, int side, int steps);
/// `out[i]` is the sum over a and b below `taps` of `in[i + a] * in[i + b] * (a + 2 * b)`.
void peer_short_loops(float* out, const float* in, int taps, std::size_t n);
