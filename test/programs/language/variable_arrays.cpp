// Arrays whose length is known at run time, which g++ takes in C++ too.
#include <cstdio>

// NOLINTBEGIN(clang-diagnostic-vla-cxx-extension)
struct counter {
  int value = 7;
};

template <class Real> Real last_of_grid(int n, int m) {
  Real grid[n][m + 1];
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int j = 0; j < 10; ++j) grid[i][j] = Real(i + j) / 2;
  return grid[n - 1][9];
}

int main(int argc, char**) {
  const int n = 99 + argc;
  int line[n];
  [[parallel]] for (int i = 0; i < n; ++i) {
    counter counters[n];
    counters[i].value += i;
    line[i] = 0;
    for (const counter& each : counters) line[i] += each.value;
  }
  std::printf("%d %g %d\n", line[99], last_of_grid<float>(n, 12), last_of_grid<int>(n, 15));
}
// NOLINTEND(clang-diagnostic-vla-cxx-extension)
