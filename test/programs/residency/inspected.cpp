// The range of a bare pointer is found again when its indices change, on the device that has them.
// Each array that changes comes back once, at the end: three of 256 KiB and four of 128 KiB.
// STATS: bytes_to_host <= 1.25 * MiB
#include "case.hpp"
#include <numeric>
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

// The indices, the mask and so the ranges are different at every step.
void shuffle(int* picks, int* mask, const int* from, int* to, int* twice) {
  for (int step = 0; step < 12; ++step) {
    [[parallel]] for (int i = 0; i < n; ++i) {
      picks[i] = (i * 7 + to[i] % 3) % (n / 2 - 1000 * step) - 500 * step;
      mask[i] = step != 5 && i % (step + 2) == 0 && i < n - 900 * step ? 1 : 0;
    }
    [[parallel]] for (int i = n - 1; i >= 0; --i)
      if (mask[i] != 0) to[i] += from[picks[i]];
    [[parallel]] for (int i = 0; i < n / 2; ++i)
      twice[i] += from[picks[picks[i] + 500 * step]];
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

  std::vector<int> picks(n), mask(n), from(n), to(n), twice(n);
  std::iota(from.begin(), from.end(), 0);
  shuffle(picks.data(), mask.data(), from.data() + n / 2, to.data(), twice.data());
  show("shuffle", std::reduce(to.begin(), to.end(), 0L), std::reduce(twice.begin(), twice.end(), 0L));
}
