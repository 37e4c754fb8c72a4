// Reordering may change rounding, but does not make a sum or a product overflow, or turn 0 into NaN.
// SERIAL-LAUNCHES: 5-7
// WARNS: a part of the product 'p' is zero or out of range
#include "case.hpp"
#include <cmath>
#include <complex>
#include <vector>

namespace {

constexpr int n = 100'000;

template <class T> T product(const std::vector<T>& x, T p) {
  [[parallel]] for (const T& each : x)
    p *= each;
  return p;
}

double sum(const std::vector<double>& x) {
  double total = 0;
  [[parallel]] for (const double each : x)
    total += each;
  return total;
}

float sum_in_place(std::vector<float> x, const std::vector<float>& y) {
  float total = 0;
  [[parallel]] for (int i = 0; i < n; ++i) {
    x[i] += y[i];
    total -= x[i];
  }
  return total + x[2] - y[2];
}

} // namespace

int main() {
  std::vector<double> x(n, 2), ones(n, 1);
  x[0] = 0;
  show("zero first", product(x, 1.0), product(ones, 3.0));
  // Without the first factor, the rest pass through the subnormal numbers.
  ones[0] = 1e300, ones[n - 3] = 1e-160, ones[n - 2] = 3.3e-161, ones[n - 1] = 1e200;
  show("subnormal", product(ones, 1.0));
  std::vector<std::complex<double>> z(n, {1, 1});
  z[0] = 0;
  show("complex", std::abs(product(z, {1, 0})));

  double scaled = 1;
  [[parallel]] for (int i = 0; i < n; ++i)
    scaled *= x[i] *= 2;
  show("in place", scaled, x[1], x[n - 1]);

  std::vector<double> bins(2, 1), rows(4);
  std::vector<int> bin(n);
  [[parallel]] for (int i = 0; i < n; ++i)
    bins[bin[i]] *= x[i];
  [[parallel]] for (int row = 0; row < 4; ++row) {
    double p = 1;
    for (int i = 0; i < n; ++i) p *= x[i];
    rows[row] = p;
  }
  show("bins and rows", bins, rows);

  // The serial sum swings between two values. Each pair of neighbours, and each lane, overflows.
  std::vector<float> y(n);
  for (int i = 0; i < n; ++i) x[i] = (i % 4 == 0 || i % 4 == 3 ? 1 : -1) * 0x1p1023, y[i] = float(x[i] * 0x1p-896);
  x[n - 1] = y[n - 1] = 0;
  show("sums", sum(x), sum_in_place(std::vector<float>(n), y));
  x[7] = y[7] = -INFINITY;
  REQUIRE(sum(x) == -INFINITY && sum_in_place(std::vector<float>(n), y) == INFINITY);
}
