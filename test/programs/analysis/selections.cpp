// Selections are recognised by what their tests mean, so spellings that no pattern lists work too.
// SERIAL-LAUNCHES: 0
#include "case.hpp"

#include <algorithm>
#include <limits>
#include <tuple>
#include <vector>

constexpr int n = 5000;

void spellings(const std::vector<int>& x, const std::vector<int>& y) {
  int low = 99, low_at = -1, high = -99, high_y = 0, high_at = -1;
  [[parallel]] for (int i = 0; i < n; ++i) {
    if (x[i] != low && !(x[i] > low)) low = x[i], low_at = i;
    if (x[i] == high ? y[i] <= high_y : x[i] > high) high = x[i], high_y = y[i], high_at = i;
  }
  show("by truth table", low, low_at, high, high_y, high_at);

  int best = 0;
  [[parallel]] for (int i = 1; i < n; ++i)
    if (x[i] < x[best] || (x[i] == x[best] && y[i] > y[best])) best = i;
  show("two keys that are looked up", best);

  int at = -1, first = 0, second = 0;
  [[parallel]] for (int i = 0; i < n; ++i)
    if (at < 0 || x[i] > first || (x[i] == first && y[i] < second)) first = x[i], second = y[i], at = i;
  show("two keys, empty at first", at, first, second);

  std::tuple<short, int> most{1, 0};
  [[parallel]] for (int i = 0; i < n; ++i)
    most = std::max(most, {short(2), y[i]});
  show("a constant key", std::get<0>(most), std::get<1>(most));

  int steps = 0;
  at = -1;
  [[parallel]] for (int i = 0; i < n; ++i)
    if (at < 0 || y[i] < first) {
      int count = 0;
      for (int rest = i; rest > 1; rest /= 3) ++count;
      first = y[i], at = i, steps = count;
    }
  show("a follower that takes a loop", at, first, steps);
}

void inner_loops(const std::vector<int>& x, const std::vector<int>& y) {
  constexpr int rows = 5, columns = n / rows;
  std::vector<int> places(rows), totals(rows), means(rows), counts(n);
  for (int r = 0; r < rows; ++r) counts[r * columns] = 7;
  [[parallel]] for (int r = 0; r < rows; ++r) {
    int least = 99, least_y = 0, place = -1, total = 0;
    for (int c = 0; c < columns; ++c) {
      const int a = x[r * columns + c], b = y[r * columns + c];
      if (a < least || (a == least && b < least_y)) least = a, least_y = b, place = c;
      const int so_far = total + a;
      total = so_far - b;
    }
    places[r] = place, totals[r] = total;
  }
  // Only the first of a row is ever its best, and the others would divide by zero.
  [[parallel]] for (int r = 0; r < rows; ++r) {
    int most = -1, place = -1, mean = 0;
    for (int c = 0; c < columns; ++c)
      if (const int count = counts[r * columns + c]; count > most) most = count, place = c, mean = 700 / count;
    means[r] = mean + place;
  }
  show("inner loops", places, totals, means);
}

void not_numbers(const std::vector<int>& x) {
  std::vector<float> v(x.begin(), x.end());
  for (const int place : {0, 1234, n - 1}) {
    v[place] = std::numeric_limits<float>::quiet_NaN();
    float top = 0;
    int top_at = -1, looked_up = 3;
    [[parallel]] for (int i = 0; i < n; ++i) {
      if (!(v[i] <= top)) top = v[i], top_at = i;
      if (!(v[looked_up] < v[i])) looked_up = i;
    }
    show("a NaN wipes out what came before", top, top_at, looked_up);
  }
}

int main() {
  std::vector<int> x(n), y(n);
  for (int i = 0; i < n; ++i) x[i] = (i * 37 % 23) - 11, y[i] = (i * 53 % 103) - 52;
  spellings(x, y);
  inner_loops(x, y);
  not_numbers(x);
}
