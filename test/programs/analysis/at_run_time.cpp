// What only a launch can find out: dependences at some sizes, indices past the end, and error paths.
// SERIAL-LAUNCHES: 7
// FAILS: iteration 41 has 2.5
#include "case.hpp"
#include <optional>
#include <pcc/error.hpp>
#include <stdexcept>
#include <vector>

void shift(std::vector<int>& a, int n, int by) {
  [[parallel]] for (int i = 0; i < n; ++i)
    a[i + by] = a[i] + 1;
}

void fill_rows(std::vector<int>& a, int rows, int columns, int pitch) {
  [[parallel]] for (int i = 0; i < rows; ++i)
    for (int j = 0; j < columns; ++j) a[i * pitch + j] = i;
}

template <class Error, class Action> bool throws(Action action) {
  try {
    action();
  } catch (const Error&) {
    return true;
  }
  return false;
}

/// Each of these is a new low, so the serial loop never tests one as a high.
void falling() {
  int low = 1000, high = -1000;
  [[parallel]] for (int i = 0; i < 500; ++i)
    if (500 - i < low) low = 500 - i;
    else if (500 - i > high) high = 500 - i;
  show("else if", low, high);

  // Only the first is ever the best, and only that has a name.
  const std::vector<int> names{7};
  int best = -1, name = 0;
  [[parallel]] for (int i = 0; i < 200'000; ++i)
    if ((i == 0 ? 9 : i % 5) > best) best = i == 0 ? 9 : i % 5, name = names.at(i);
  show("a test that only the serial loop skips", best, name);
}

int main() {
  falling();
  std::vector<int> a(100);
  shift(a, 50, 50);
  shift(a, 50, 0);
  REQUIRE(a[0] == 1 && a[99] == 1);
  shift(a, 50, 1);
  REQUIRE(a[50] == 51);
  fill_rows(a, 10, 10, 10);
  REQUIRE(a[9] == 0 && a[99] == 9);
  fill_rows(a, 10, 10, 9);
  REQUIRE(a[9] == 1 && a[90] == 9);

  REQUIRE(throws<pcc::error>([&] { shift(a, 50, 51); }) && a[51] == 5);
  std::vector<std::optional<int>> maybe(100, 1);
  maybe[70].reset();
  const int beyond = a[71] = 5;
  REQUIRE(throws<std::bad_optional_access>([&] {
    [[parallel]] for (int i = 0; i < 100; ++i)
      a[i] = maybe[i].value();
  }));
  REQUIRE(a[69] == 1 && a[71] == beyond);

  std::vector<int> kept(8), out(100);
  [[parallel]] for (int i = 0; i < 100; ++i) {
    for (int j = 0; j < 8; ++j)
      if ((a[i] + i) % 8 == j) kept[j] = i;
    for (int j = 0; j < 8; ++j) out[i] += kept[j];
  }
  // Eight iterations in a row have each left their number.
  REQUIRE(out[69] == 62 + 63 + 64 + 65 + 66 + 67 + 68 + 69);
  REQUIRE(throws<pcc::error>([&] {
    int at = -1, least = 0;
    [[parallel]] for (int i = -50; i < 50; ++i) {
      if (at < 0 || a[i + 50] < least) least = a[i + 50], at = i;
      out[i + 50] = i;
    }
    out[0] = at;
  }));
  int at = -1, least = 0;
  [[parallel]] for (int i = -50; i < 50; ++i)
    if (at < 0 || a[i + 50] < least) least = a[i + 50], at = i;
  show("a winner that looks like none", at, least);

  std::vector<double> x(100, 1);
  x[41] = 2.5, x[87] = 7;
  [[parallel]] for (int i = 0; i < 100; ++i)
    if (x[i] > 2) {
      std::fprintf(stderr, "iteration %d has %g\n", i, x[i]);
      std::exit(3);
    }
}
