// The ways to write a scan, on sizes that end inside a task or a tile.
// DEVICES: cpu cuda
// AGAIN: PCC_REVERSE_TASKS=1
#include "Inputs/digest.hpp"
#include <algorithm>
#include <cassert>
#include <vector>

void folds(const std::vector<int>& x, int n) {
  std::vector<long> y(n), z(n);
  unsigned product = 3, mask = 0;
  int lowest = 5000;
  bool seen = false;
  [[parallel]] for (int i = n - 1; i >= 0; --i) {
    product *= x[i] | 1;
    if (x[i] % 3 == 0) mask ^= x[i];
    if (x[i] < lowest) lowest = x[i];
    seen = seen || x[i] == 77;
    y[i] = product + mask + lowest + seen;
  }
  show("folds", digest(y), product, mask, lowest, seen);

  // The second scan counts what the first one shows, and the search reads it too.
  long balance = 0, deepest = 0;
  int overdrawn = 0, at = -1;
  [[parallel]] for (int i = 0; i < n; ++i) {
    balance += x[i] - 5003;
    overdrawn += balance < 0;
    z[i] = overdrawn;
    if (balance < deepest) deepest = balance, at = i;
  }
  show("levels", digest(z), balance, deepest, at);
}

/// A search whose branch leaves a trace needs the true best so far.
void records(const std::vector<int>& a, int n) {
  std::vector<int> kinds(4);
  int best = 9999, count = 0;
  bool both = false;
  [[parallel]] for (int i = 0; i < n; ++i) {
    bool first = false;
    int mark[4] = {};
    if (a[i] < best) best = a[i], first = true, both = false, mark[a[i] % 4] = 1, ++kinds[a[i] % 4];
    if (a[n - 1 - i] < best) best = a[n - 1 - i], both = first;
    count += mark[2];
  }
  show("records", kinds, best, count, both);
}

void segments(const std::vector<int>& x, int n) {
  std::vector<int> y(n), z(n, 9);
  int sum = 4, last = -1, top = 0;
  [[parallel]] for (int i = 0; i < n; ++i) {
    if (x[i] % 4999 == 1) sum = 0, top = -7;
    sum += x[i] % 10;
    top = std::max(top, x[i] / (i % 50 + 1));
    if (x[i] % 1000 == 3) last = i;
    y[i] = sum + last + top;
  }
  [[parallel]] for (int i = 0; i < n; ++i) {
    assert(x[i] >= 0);
    z[i] = i == 0 || x[i] % 3001 == 5 ? 1 : z[i - 1] + 1;
  }
  show("segments", digest(y), digest(z), sum, last, top);
}

void in_place(std::vector<int> x, int n) {
  [[parallel]] for (std::size_t i = 1; i < x.size(); ++i)
    x[i] += x[i - 1];
  int sum = 0;
  std::vector<int> y(n);
  [[parallel]] for (int i = 0; i < n; ++i) {
    if (x[i] % 2 != 0) x[i] = 1;
    y[i] = sum += x[i] % 5;
  }
  const int rows = n / 7;
  [[parallel]] for (int row = 0; row < rows; ++row)
    for (int k = 0; k < 7; ++k) y[row * 7 + k] = sum ^= y[row * 7 + k];
  [[parallel]] for (int row = 1; row < rows; ++row)
    for (int k = 0; k < 7; ++k) y[row * 7 + k] = std::max(y[row * 7 + k], y[(row - 1) * 7 + k]);
  show("in place", digest(x), digest(y), sum);
}

int main() {
  for (const int n : {1, 1025, 300007}) {
    std::vector<int> x(n);
    for (int i = 0; i < n; ++i) x[i] = (i + 1) * 7919L % 10007;
    folds(x, n);
    records(x, n);
    segments(x, n);
    in_place(x, n);
  }
}
