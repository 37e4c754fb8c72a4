#pragma once
#include <cstddef>

void peer_triad(float* out, const float* a, const float* b, float scale, std::size_t n);
float peer_sum(const float* values, std::size_t n);
