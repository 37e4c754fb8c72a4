// The range of a bare pointer is found once while its indices stay on the device, and again when they change.
// The three arrays of 256 KiB that change come back for each of three inspections and at the end, not in all 30 steps.
// STATS: bytes_to_host <= 2.6 * MiB
#include "case.hpp"
#include <vector>

constexpr int n = 32768;

void iterate(const int* starts, int* columns, double* x, double* y) {
  for (int step = 0; step < 30; ++step) {
    if (step % 10 == 0) [[parallel]]
      for (int k = 0; k < 2 * n; ++k) columns[k] = k * 13 % (n / 4 + step * 1000);
    [[parallel]] for (int row = 0; row < n; ++row) {
      double sum = step;
      for (int k = starts[row]; k < starts[row + 1]; ++k) sum += x[columns[k]];
      y[row] = sum;
    }
    [[parallel]] for (int row = 0; row < n; ++row)
      x[row] = y[row] / 4 + row;
  }
}

int main() {
  std::vector<int> starts(n + 1), columns(2 * n);
  std::vector<double> x(n, 1), y(n);
  for (int row = 0; row <= n; ++row) starts[row] = 2 * row;
  iterate(starts.data(), columns.data(), x.data(), y.data());
  double sum = 0;
  for (const double each : x) sum += each;
  show("solver", sum, y[n / 2]);
}
