// More pairs of accesses than the solver takes on. The launch compares the rest.
// SERIAL-LAUNCHES: 3
#include "case.hpp"
#include <vector>

#define ROW(k) a[(k) * pitch + i] += ((k) + 1) * x[i];
#define FOUR_ROWS(k) ROW(k) ROW((k) + 1) ROW((k) + 2) ROW((k) + 3)
#define SIXTEEN_ROWS(k) FOUR_ROWS(k) FOUR_ROWS((k) + 4) FOUR_ROWS((k) + 8) FOUR_ROWS((k) + 12)

// Only pairs that come after the solver's share can show that the last two statements meet others.
void update(int* a, const int* x, int n, int pitch, int last, int step) {
  [[parallel]] for (int i = 0; i < n; ++i) {
    SIXTEEN_ROWS(0) SIXTEEN_ROWS(16) a[last + i] = a[30 * pitch + i] + 1;
    a[40 * pitch + step * i] = i;
  }
}

int main() {
  constexpr int n = 300;
  std::vector<int> x(n);
  for (int i = 0; i < n; ++i) x[i] = i % 7;
  const auto run = [&](const char* label, int pitch, int last, int step) {
    std::vector<int> a(43 * n);
    update(a.data(), x.data(), n, pitch, last, step);
    long long sum = 0;
    for (const int value : a) sum = (sum * 31 + value) % 1'000'003;
    show(label, sum);
  };
  run("apart", n, 32 * n, 2);
  run("one row twice in an iteration", n, 31 * n, 1);
  run("rows run into each other", n - 1, 32 * n, 1);
  run("two late statements meet", n, 31 * n + 1, 1);
  run("a late statement meets itself", n, 32 * n, 0);
}
