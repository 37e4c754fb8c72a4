#pragma once

// Matrices are `n` by `n`, and stored by rows.
void peer_times_vector(float* y, const float* a, const float* x, int n, bool transposed);
void peer_transpose(float* out, const float* a, int n);
void peer_product(float* c, const float* a, const float* b, int n);
void peer_min_plus(float* c, const float* a, const float* b, int n);
/// Between two sets of `n` points.
void peer_distances(float* c, const float* a, const float* b, int n, int dimensions);
