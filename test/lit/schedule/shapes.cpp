// Each shape of accesses gets its schedule, and a loop that only resembles it does not.
// RUN: %pcc --no-spirv --explain=verbose %s -- -std=c++20 | grep -Ev 'is (read|written)[: ]' | FileCheck %s
// RUN: %pcc --no-spirv --emit=cuda %s -- -std=c++20 | FileCheck %s --check-prefix=CUDA

// CHECK-LABEL: in 'by_columns'
// CHECK-NEXT:  on a device: a thread for each 4 iterations {{.*}} 16-byte accesses
// CHECK:       with neighbours along 'j'
// CUDA-LABEL:  by_columns_line{{[0-9]+}}_wide(
// CUDA:        float4 {{.*}} = *(float4*)(in_ +
// CUDA:        *(float4*)(out_ + {{.*}} = make_float4(
void by_columns(float* out, const float* in, int n) {
  [[parallel]] for (int j = 0; j < n; ++j)
    for (int i = 0; i < n; ++i) out[i * n + j] = 2 * in[i * n + j];
}

// CHECK-LABEL: in 'sum'
// CUDA-LABEL:  sum_line{{[0-9]+}}_wide(
// CUDA-NOT:    atomic
// CUDA:        __shfl_xor_sync
// CUDA-NOT:    atomic
float sum(const float* x, int n) {
  float total = 0;
  [[parallel]] for (int i = 0; i < n; ++i) total += x[i];
  return total;
}

// CHECK-LABEL: in 'shortest_paths'
// CHECK-NEXT:  on a device: a contraction over 'k' in tiles of 128 by 128
// CHECK:       on the CPU: a contraction over 'k' in packed tiles
// CUDA-LABEL:  shortest_paths_line{{[0-9]+}}_tiles(
// CUDA:        __shared__
// CUDA:        fminf(
void shortest_paths(float* c, const float* a, const float* b, int n) {
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int k = 0; k < n; ++k)
      for (int j = 0; j < n; ++j)
        if (const float length = a[i * n + k] + b[k * n + j]; length < c[i * n + j]) c[i * n + j] = length;
}

// CHECK-LABEL: in 'symmetric'
// CHECK:       on a device, part 2: a product over 'k' on matrix units
// CHECK:       on a device, part 2, or else: a contraction over 'k'
void symmetric(double* c, const double* a, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) {
    c[i * n + i] = 1;
    for (int j = i + 1; j < n; ++j) {
      double sum = 0;
      for (int k = 0; k < n; ++k) sum += a[k * n + i] * a[k * n + j];
      c[i * n + j] = c[j * n + i] = sum;
    }
  }
}

// CHECK-LABEL: in 'spectrum'
// CHECK-NEXT:  on a device: all pairs of 'f' with 'k'
// CUDA-LABEL:  spectrum_line{{[0-9]+}}_pairs(
// CUDA:        __shared__
// CUDA:        pcc_sincos(
// CUDA-NOT:    {{ (sin|cos)f?\(}}
// CUDA-LABEL:  __global__
void spectrum(float* power, const float* time, int n) {
  [[parallel]] for (int f = 0; f < n; ++f) {
    float real = 0, imaginary = 0;
    for (int k = 0; k < n; ++k)
      if (k != f) real += __builtin_cosf(f * time[k]), imaginary += __builtin_sinf(f * time[k]);
    power[f] = real * real + imaginary * imaginary;
  }
}

// CHECK-LABEL: in 'row_sums'
// CHECK-NOT:   all pairs
void row_sums(float* y, const float* a, const float* x, int n) {
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) y[i] += a[i * n + j] * x[j];
}

// CHECK-LABEL: in 'transpose'
// CHECK-NEXT:  on a device: tiles of 64 by 64 iterations, read along 'j' and written along 'i'
void transpose(int* out, const int* in, int n) {
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) out[j * n + i] = in[i * n + j];
}

// CHECK-LABEL: in 'stencil'
// CHECK-NEXT:  which share their loads
void stencil(float* out, const float* in, int n) {
  [[parallel]] for (int i = 1; i < n; ++i)
    for (int j = 0; j < n; ++j) out[i * n + j] = in[(i - 1) * n + j] + in[i * n + j];
}

// CHECK-LABEL: in 'no_centre'
// CHECK-NEXT:  which share their loads
void no_centre(float* out, const float* in, int n) {
  [[parallel]] for (int i = 1; i < n - 1; ++i)
    for (int j = 0; j < n; ++j) out[i * n + j] = in[(i - 1) * n + j] + in[(i + 1) * n + j];
}

// CHECK-LABEL: in 'filter'
// CHECK-NEXT:  which share their loads
void filter(float* out, const float* in, const float* weight, int n) {
  [[parallel]] for (int i = 0; i < n - 4; ++i)
    for (int j = 0; j < n - 4; ++j) {
      float sum = 0;
      for (int p = 0; p < 5; ++p)
        for (int q = 0; q < 5; ++q) sum += weight[p * 5 + q] * in[(i + p) * n + j + q];
      out[i * n + j] = sum;
    }
}

// CHECK-LABEL: in 'flat_product'
// CHECK-NEXT:  on a device: a contraction over 'k'
void flat_product(float* c, const float* a, const float* b, unsigned long n) {
  [[parallel]] for (unsigned long at = 0; at < n * n; ++at) {
    float sum = 0;
    for (unsigned long k = 0; k < n; ++k) sum += a[at / n * n + k] * b[k * n + at % n];
    c[at] = sum;
  }
}

// CHECK-LABEL: in 'row_arg_max'
// CHECK:       a team of threads
// CHECK:       with vector inner loops
void row_arg_max(int* out, const float* a, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) {
    float best = a[i * n];
    int place = 0;
    for (int j = 1; j < n; ++j)
      if (a[i * n + j] > best) best = a[i * n + j], place = j;
    out[i] = place;
  }
}

// CHECK-LABEL: in 'sparse_update'
// CHECK-NEXT:  a team of threads
void sparse_update(float* y, const int* start, const int* column, const float* x, int rows) {
  [[parallel]] for (int r = 0; r < rows; ++r)
    for (int k = start[r]; k < start[r + 1]; ++k) y[r] += 0.5 * x[column[k]];
}

// CHECK-LABEL: in 'sparse'
// CHECK-NEXT:  a team of threads {{.*}} in 16-byte loads; their mean length sets its size
void sparse(double* y, const int* start, const int* column, const double* entry, const double* x, int rows) {
  [[parallel]] for (int r = 0; r < rows; ++r) {
    y[r] = 0;
    for (int k = start[r]; k < start[r + 1]; ++k) y[r] += entry[k] * x[column[k]];
  }
}

// CHECK-LABEL: in 'running_sums'
// CHECK-NOT:   team
// CHECK-NOT:   chunks
void running_sums(int* a, int n) {
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int j = 1; j < n; ++j) a[i * n + j] += a[i * n + j - 1];
}

// CHECK-LABEL: in 'histogram'
// CHECK-NEXT:  the first bins of a histogram in local memory
// CHECK:       on the CPU: {{.*}} its own copy of the first bins
// CUDA-LABEL:  histogram_line{{[0-9]+}}_wide(
// CUDA:        atomicAdd((unsigned*)(counts_bins_ +
// CUDA:        atomicCAS(
void histogram(unsigned short* counts, const int* keys, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) ++counts[keys[i]];
}

// CHECK-LABEL: in 'loaded_rows'
// CHECK-NEXT:  on a device: a team of threads for each iteration of 'i'
// CHECK:       on the CPU{{.*}} with vector inner loops
// CHECK-NOT:   histogram
void loaded_rows(double** a, double** b, double* sums, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) {
    double sum = 0;
    for (int k = 0; k < n; ++k) sum += a[i][k];
    sums[i] = sum;
  }
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int k = 0; k < n; ++k) a[i][k] += b[i][k];
}

// CHECK-LABEL: in 'shared_rows'
// CHECK:       is a histogram
void shared_rows(double** centres, const int* nearest, double** points, int n) {
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int k = 0; k < n; ++k) centres[nearest[i]][k] += points[i][k];
}
