// Every counted loop form runs the iterations it runs serially, and leaves other elements alone.
#include "case.hpp"
#include <vector>

int main() {
  for (int n : {-3, 0, 1, 7, 255, 257, 1009}) {
    std::vector<int> a(1100, -1);
    [[parallel]] for (int i = 2; i < n; i += 3)
      a[i] = i;
    [[parallel]] for (int i = n; i >= 0; i -= 4)
      a[i] += 10000;
    [[parallel]] for (long i = 0; i <= n; i++)
      a[i + 50] *= 2;
    [[parallel]] for (int i = -5; n > i; i = i + 1)
      a[i + 5] -= i < 0;
    show("signed", n, a);
  }
  std::vector<double> b(100);
  unsigned step = 7;
  [[parallel]] for (unsigned i = 0; i != 100; ++i)
    b[i] = -int(i);
  [[parallel]] for (unsigned i = 1; i < 100; i += step)
    b[i] = i;
  [[parallel]] for (std::size_t i = 100; i > 90; --i)
    b[i - 1] = 0.25;
  const int back = 4 - int(step);
  [[parallel]] for (unsigned i = 99; i > 0; i += back)
    b[i] += 1;
  show("unsigned", b);

  // Variables that step evenly may wrap, if unsigned arithmetic steps them.
  std::vector<long> mixed(100);
  const int turns = 3 + int(step);
  [[parallel]] for (int i = 0; i < 100; ++i) {
    int narrow = i;
    unsigned long wide = i;
    for (int k = 0; k < turns; ++k) {
      narrow += 0x61C88647U, wide += 0x9E3779B97F4A7C15UL;
      mixed[i] ^= long(narrow) + long(wide >> 40);
    }
  }
  show("wrapping", mixed);
}
