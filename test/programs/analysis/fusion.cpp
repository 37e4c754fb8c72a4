// Adjacent loops run as one kernel only where that gives the same answer. Fused, 18 loops make 12 launches.
// STATS: sum(launches.values()) == 12
#include "case.hpp"
#include <vector>

double three(int n, double* y, const double* x, double a) {
  double sum = 0;
  [[parallel]] for (int i = 0; i < n; ++i)
    y[i] *= a;
  [[parallel]] for (int j = 0; j < n; ++j)
    y[j] += x[j];
  [[parallel]] for (int i = 0; i < n; ++i)
    sum += y[i] * y[i];
  return sum;
}

void two(int n, double* a, const double* b, double* c) {
  [[parallel]] for (int i = 0; i < n; ++i)
    a[i] += 1;
  [[parallel]] for (int i = 0; i < n; ++i)
    c[i] = a[i] + b[i];
}

template <class Real> Real as_people_write_it(std::vector<Real>& y, const std::vector<Real>& x) {
  [[parallel]] for (std::size_t i = 0; i < y.size(); i++)
    y[i] *= 2;
  const Real weight = 3;
  [[parallel]] for (std::size_t i = 0; i < y.size(); i += 1)
    y[i] += weight * x[i];
  Real sum = 1, most = -1;
  [[parallel]] for (std::size_t i = 0; i < y.size(); ++i)
    sum += y[i], most = most < y[i] ? y[i] : most;
  [[parallel]] for (Real& value : y)
    value -= most;
  int negative = 0;
  [[parallel]] for (const Real value : y)
    negative += value < 0 ? 1 : 0;
  return sum + negative;
}

int main() {
  const int n = 100;
  std::vector<double> x(n + 1), y(n + 1, 2), z(n + 1);
  std::vector<int> order(n);
  for (int i = 0; i < n; ++i) x[i] = i % 9, order[i] = i * 7 % n;
  show("fused", three(n, y.data(), x.data(), 3), y);
  const double total = as_people_write_it(y, x);
  show("spellings", total, y);
  two(n, x.data(), y.data(), z.data());
  two(n, x.data(), x.data() + 1, z.data());
  show("overlap", x, z);

  double last = 0;
  [[parallel]] for (int i = 0; i < n; ++i)
    x[i] += 2;
  [[parallel]] for (int i = 0; i < n; ++i)
    y[i] = x[i + 1];
  show("neighbour", y);
  [[parallel]] for (int i = 0; i < n; ++i)
    last = x[i] += 1;
  [[parallel]] for (int i = 0; i < n; ++i)
    x[i] -= last;
  show("scalar", x);
  [[parallel]] for (int i = 0; i < n; ++i)
    x[i] *= 2;
  [[parallel]] for (int i = 0; i < n; ++i)
    z[i] = x[order[i]];
  show("indirect", z);
}
