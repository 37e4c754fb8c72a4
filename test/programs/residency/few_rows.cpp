// Rows that are only read stay on the device, even if there are too few for the vector that holds them to be tracked.
// STATS: bytes_to_device <= 20 * MiB
#include "case.hpp"

#include <vector>

int main() {
  std::vector rows(20, std::vector<int>(100'000, 1));
  for (int step = 0; step < 10; ++step) {
    if (step == 5) rows[3].swap(rows[4]), rows[3].resize(99'000);
    const int count = int(rows.size());
    long total = 0;
    [[parallel]] for (int i = 0; i < count; ++i)
      for (std::size_t j = 0; j < rows[i].size(); ++j) total += long{rows[i][j]} * (i + 1);
    show("total", total);
  }
}
