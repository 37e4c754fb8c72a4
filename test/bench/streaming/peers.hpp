#pragma once
#include <cstddef>

void peer_triad(float* out, const float* a, const float* b, float scale, std::size_t n);
float peer_sum(const float* values, std::size_t n);
float peer_dot(const float* a, const float* b, std::size_t n);
/// The first place of the greatest value.
int peer_arg_max(const float* values, std::size_t n);
/// Makes `y` into `a * y + x`, and returns the sum of its squares.
float peer_three_loops(float* y, const float* x, float a, std::size_t n);
