// Output whose place depends on earlier iterations keeps the serial order.
#include "Inputs/digest.hpp"
#include <vector>

int main() {
  const int n = 100003;
  std::vector<int> x(n), even(n), large{-5}, next(64), sorted(n);
  for (int i = 0; i < n; ++i) x[i] = i * 7919L % 10007;

  int count = 0;
  [[parallel]] for (int i = 0; i < n; ++i)
    if (x[i] % 2 == 0) even[count++] = x[i];
  [[parallel]] for (int value : x)
    if (value > 9000) large.push_back(value - 9000);

  [[parallel]] for (int i = 0; i < n; ++i)
    ++next[x[i] % 64];
  for (int k = 0, sum = 0; k < 64; ++k) sum += next[k], next[k] = sum - next[k];
  [[parallel]] for (int i = 0; i < n; ++i)
    sorted[next[x[i] % 64]++] = i;
  show("filters", count, digest(even), large.size(), digest(large), digest(sorted), next);
}
