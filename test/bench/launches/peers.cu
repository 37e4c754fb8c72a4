#include "peers.hpp"

namespace {

__global__ void tiled_product(float* __restrict__ c, const float* __restrict__ a, const float* __restrict__ b, int n) {
  __shared__ float left[product_tile][product_tile], right[product_tile][product_tile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int column = blockIdx.x * product_tile + x, row = blockIdx.y * product_tile + y;
  float sum = 0;
  for (int first = 0; first < n; first += product_tile) {
    left[y][x] = a[row * n + first + x];
    right[y][x] = b[(first + y) * n + column];
    __syncthreads();
    for (int k = 0; k < product_tile; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__global__ void tiled_search(double* __restrict__ power, int frequencies, double step, const double* __restrict__ time,
                             const double* __restrict__ value, const double* __restrict__ weight, int points) {
  __shared__ double t[search_group], y[search_group], w[search_group];
  const int me = threadIdx.x, f = blockIdx.x * search_group + me;
  const double omega = 2 * M_PI * (step * (f + 1));
  double ss = 0, cc = 0, sc = 0, ys = 0, yc = 0;
  for (int first = 0; first < points; first += search_group) {
    if (first + me < points) t[me] = time[first + me], y[me] = value[first + me], w[me] = weight[first + me];
    __syncthreads();
    for (int p = 0; p < min(search_group, points - first); ++p) {
      const double s = sin(omega * t[p]), c = cos(omega * t[p]);
      ss += w[p] * s * s, cc += w[p] * c * c, sc += w[p] * s * c, ys += w[p] * y[p] * s, yc += w[p] * y[p] * c;
    }
    __syncthreads();
  }
  const double determinant = ss * cc - sc * sc;
  const bool determined = determinant > 1e-9 * (ss + cc) * (ss + cc);
  if (f < frequencies) power[f] = determined ? (ys * ys * cc - 2 * ys * yc * sc + yc * yc * ss) / determinant : 0;
}

__global__ void count(int* values, std::size_t n) {
  if (const std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n) values[i] += 1;
}

} // namespace

void peer_tiled_product(float* c, const float* a, const float* b, int n) {
  tiled_product<<<dim3(n / product_tile, n / product_tile), dim3(product_tile, product_tile)>>>(c, a, b, n);
}

void peer_tiled_search(double* power, int frequencies, double step, const double* time, const double* value,
                       const double* weight, int points) {
  tiled_search<<<(frequencies + search_group - 1) / search_group, search_group>>>(power, frequencies, step, time, value,
                                                                                  weight, points);
}

void peer_count(int* values, std::size_t n) { count<<<(n + 255) / 256, 256>>>(values, n); }
