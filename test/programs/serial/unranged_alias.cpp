// A bare pointer may be another name for an array or a sum that the loop writes. Its heap block bounds it if it
// points to the start of that, and else nothing does.
// DEVICES: cpu
// SERIAL-LAUNCHES: 4
// WARNS: its arrays may overlap
// WARNS: 'values' and 'other' overlap
#include "case.hpp"

#include <cmath>
#include <vector>

void update(std::vector<unsigned>& values, const unsigned* other, const std::vector<int>& place, int n) {
  [[parallel]] for (int i = 1; i < n; ++i) {
    values[i] += i;
    values[i] -= other[place[values[i] % 2 == 0 ? i : i - 1]];
  }
}

void add_links(const unsigned* cells, unsigned& sum, int n) {
  [[parallel]] for (int i = 0; i < n; ++i)
    sum += cells[std::lround(std::sin(i) * std::sin(i))] % 7 + 1;
}

int main() {
  constexpr int n = 1000;
  std::vector<unsigned> values(n, 5);
  std::vector<int> place(n);
  [[parallel]] for (int i = 1; i < n; ++i)
    place[i] = i - 1;
  for (const int start : {1, 0}) {
    update(values, values.data() + start, place, n);
    show("the last", values[n - 1]);
    std::vector<unsigned> cells{3, 4, 5};
    add_links(cells.data() + start, cells[start + 1], n);
    show("the sum", cells[start + 1]);
  }
}
