// Rows behind pointers stay on the device while they are only read, and every change to them or to the pointers shows.
// The 512 KiB of rows go up after each of the four changes, and not at each of the 40 steps.
// STATS: bytes_to_device <= 4 * MiB
#include "case.hpp"

#include <vector>

constexpr int rows = 8192, width = 8;

void multiply(const double* const* starts, const int* lengths, double* sums) {
  [[parallel]] for (int i = 0; i < rows; ++i)
    for (int j = 0; j < lengths[i]; ++j) sums[i] += starts[i][j];
}

int main() {
  std::vector<double> values(std::size_t{rows} * width), sums(rows);
  std::vector<const double*> starts(rows);
  std::vector<int> lengths(rows, width - 1);
  for (int k = 0; k < rows * width; ++k) values[k] = k % 11;
  for (int i = 0; i < rows; ++i) starts[i] = &values[std::size_t{width} * i];
  const std::vector<double> other(width, 1000);
  for (int step = 0; step < 40; ++step) {
    if (step == 8) values[100] = 500;
    if (step == 16) lengths[rows - 1] = width;
    if (step == 24) starts[5] = other.data();
    if (step == 32) [[parallel]]
      for (double& value : values) value += 1;
    multiply(starts.data(), lengths.data(), sums.data());
  }
  show("sums", sums[5], sums[12], sums[13], sums[rows - 1]);
}
