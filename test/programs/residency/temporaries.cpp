// A fresh block is not uploaded, and a freed one is not downloaded, even where a loop writes only some of it.
// STATS: bytes_to_device <= 64 * KiB and bytes_to_host <= 64 * KiB
#include "case.hpp"

#include <cstdlib>

constexpr int n = 1 << 18;

int main() {
  for (int step = 1; step <= 10; ++step) {
    auto* marks = static_cast<int*>(std::calloc(n, sizeof(int)));
    auto* squares = new long[n];
    [[parallel]] for (int i = 0; i < n; ++i) {
      if (i % step == 0) marks[i] += i % 7;
      squares[i] = long(i) * i;
    }
    long total = 0;
    [[parallel]] for (int i = 0; i < n; ++i)
      total += squares[marks[i]];
    show("total", total);
    delete[] squares;
    std::free(marks);
  }
}
