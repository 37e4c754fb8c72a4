#pragma once
#include <cmath>
#include <cstddef>

/// On a square or a cube of side `n`.
void peer_stencil(float* out, const float* a, int n, int rank);
void peer_histogram(unsigned* bins, const unsigned char* bytes, std::size_t n);
void peer_sparse(float* y, int* start, int* column, float* entry, float* x, int rows, int entries);
void peer_periodogram(double* power, const double* time, const double* value, int frequencies, int points);

/// How much of the values a sine of frequency number `f` explains. Both sides call this.
#ifdef __CUDACC__
__device__
#endif
    inline double power_at(int f, const double* time, const double* value, int points) {
  const double omega = 2 * M_PI * (2 + 1e-5 * f);
  double ss = 0, cc = 0, sc = 0, ys = 0, yc = 0;
  for (int p = 0; p < points; ++p) {
    const double s = std::sin(omega * time[p]), c = std::cos(omega * time[p]);
    ss += s * s;
    cc += c * c;
    sc += s * c;
    ys += value[p] * s;
    yc += value[p] * c;
  }
  return (ys * ys * cc - 2 * ys * yc * sc + yc * yc * ss) / (ss * cc - sc * sc);
}
