// The loop follows pointers, so even the step that only adds up its scan may take an error path.
// That step must pass the verifier, although these data make the loop run in order.
// DEVICES: cpu
// SERIAL-LAUNCHES: 1
#include "case.hpp"

#include <vector>

void pass_on(std::vector<unsigned>& cells, std::vector<unsigned>& links, const std::vector<const unsigned*>& rows,
             const std::vector<unsigned>& places, unsigned* carried, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) {
    links[2 * i + 1] = rows[links[i] / 4][links[i] % 4] % n;
    std::swap(cells[places[i]], carried[n / 2]);
  }
}

int main() {
  constexpr int n = 4000;
  std::vector<unsigned> cells(n), links(2 * n), places(n), table(n), carried(n, 99);
  [[parallel]] for (int i = 0; i < n; ++i) {
    cells[i] = i * 7 % 13;
    places[i] = i * 31 % n;
    table[i] = i * 5 + 1;
  }
  std::vector<const unsigned*> rows;
  for (int k = 0; k < n; k += 4) rows.push_back(&table[k]);
  pass_on(cells, links, rows, places, carried.data(), n);
  show("the cells", cells[0], cells[n / 2], cells[n - 1], carried[n / 2], links[n - 1]);
}
