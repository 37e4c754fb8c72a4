// std::sort and its relatives make about n log n comparisons in a kernel too.
#include "case.hpp"
#include <algorithm>
#include <vector>

int main() {
  constexpr int n = 2000;
  std::vector<long> comparisons(4), digests(4);
  [[parallel]] for (int row = 0; row < 4; ++row) {
    int values[n];
    for (int j = 0; j < n; ++j) values[j] = row == 0 ? n - j : j * 7919 % 1009;
    long count = 0;
    const auto less = [&](int a, int b) { return ++count, a < b; };
    if (row == 2) std::nth_element(values, values + n / 2, values + n, less);
    else if (row == 3) std::partial_sort(values, values + n / 2 + 1, values + n, less);
    else std::sort(values, values + n, less);
    comparisons[row] = count;
    digests[row] = row < 2 ? 0 : values[n / 2];
    if (row < 2)
      for (int j = 0; j < n; ++j) digests[row] += long{values[j]} * j;
  }
  show("sorted", digests);
  for (const long count : comparisons) REQUIRE(count < 25 * n);
}
