// The attribute is all a user writes, whatever holds the data.
#include "case.hpp"
#include <array>
#include <span>
#include <vector>

double table[300];

void axpy(int n, double a, const double* x, double* y) {
  [[parallel]] for (int i = 0; i < n; ++i)
    y[i] += a * x[i];
}

void square(std::span<double> values) {
  [[parallel]] for (std::size_t i = 0; i < values.size(); ++i)
    values[i] *= values[i];
}

int main() {
  std::vector<double> x(1000), y(1000, 1);
  std::array<int, 77> small{};
  [[parallel]] for (std::size_t i = 0; i < x.size(); ++i)
    x[i] = 0.5 * i;
  axpy(900, 3, x.data() + 100, y.data() + 7);
  square(std::span(y).subspan(10, 500));
  [[parallel]] for (int i = 0; i < 300; ++i)
    table[i] = y[3 * i] - x[999 - i];
  [[parallel]] for (int i = 0; i < 77; ++i)
    small[i] = int(table[i]) % 11;
  [[parallel]] for (double& value : x)
    value = -value;
  show("x", x);
  show("y", y);
  show("table", table, small);
}
