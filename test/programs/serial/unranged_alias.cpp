// A bare pointer that nothing bounds may be another name for an array or a sum that the loop writes.
// DEVICES: cpu
// SERIAL-LAUNCHES: 2
// WARNS: its arrays may overlap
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
  update(values, values.data(), place, n);
  show("the last", values[n - 1]);
  std::vector<unsigned> cells{3, 4};
  add_links(cells.data(), cells[1], n);
  show("the sum", cells[1]);
}
