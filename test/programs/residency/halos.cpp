// The host copies columns of a grid between launches. Only the pages around them move, of 32 MiB at each of 10 steps.
// STATS: bytes_to_host <= 32 * MiB + 10 * 256 * 3 * 12 * KiB
// STATS: bytes_to_device <= 32 * MiB + 10 * 256 * 3 * 12 * KiB
#include "case.hpp"

#include <numeric>
#include <vector>

constexpr int rows = 256, columns = 16384;

int main() {
  std::vector<double> grid(std::size_t{rows} * columns, 1);
  for (int step = 0; step < 10; ++step) {
    [[parallel]] for (int i = 0; i < rows * columns; ++i)
      grid[i] = grid[i] / 2 + i % 5;
    for (int row = 0; row < rows; ++row) grid[row * columns] = grid[row * columns + columns / 2];
  }
  show("sum", std::accumulate(grid.begin(), grid.end(), 0.0));
}
