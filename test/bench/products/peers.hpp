#pragma once

// Matrices are `n` by `n`, and stored by rows. With `transposed`, the rows of `b` are the factor's columns.
void peer_product(double* c, const double* a, const double* b, int n, bool transposed);
void peer_product(int* c, const signed char* a, const signed char* b, int n, bool transposed);
/// The factors are _Float16.
void peer_product(float* c, const void* a, const void* b, int n, bool transposed);
