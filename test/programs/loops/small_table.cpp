// A look-up in a small heap block through a bare pointer, at an index that no inspector can find, since it comes from a
// math function.
// STATS: bytes_to_device <= 1024
#include "case.hpp"

#include <cmath>
#include <vector>

long look_up(const int* table, int n) {
  long total = 0;
  [[parallel]] for (int i = 0; i < n; ++i) {
    int steps = 0;
    for (double x = i % 1000 + 1.5; x > 1.25; x = std::log(x) + 0.0625) ++steps;
    total += table[steps * 3 + i % 3];
  }
  return total;
}

int main() {
  std::vector<int> table(100);
  for (const int scale : {1, 7}) {
    for (int k = 0; k < 100; ++k) table[k] = scale * k * k;
    show("total", look_up(table.data(), 50'000));
  }
}
