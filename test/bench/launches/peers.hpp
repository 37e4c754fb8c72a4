#pragma once
#include <cstddef>

inline constexpr int product_tile = 16, search_group = 128;

/// `c = a * b` for square matrices whose side is a multiple of `product_tile`.
void peer_tiled_product(float* c, const float* a, const float* b, int n);
/// What examples/launch/tiled_periodogram.hpp does.
void peer_tiled_search(double* power, int frequencies, double step, const double* time, const double* value,
                       const double* weight, int points);
/// `values[i] += 1` for each i below `n`.
void peer_count(int* values, std::size_t n);
