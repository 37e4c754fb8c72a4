// A pointer that has been moved out of its array, so that indices start elsewhere, may lie inside another.
#include "case.hpp"

#include <numeric>
#include <vector>

constexpr int n = 8192;
double first[n], second[n];

double sum_of(const double* values, const std::vector<int>& indices) {
  double sum = 0;
  [[parallel]] for (const int index : indices)
    sum += values[index];
  return sum;
}

double from(int start, const double* values) {
  std::vector<int> indices(n);
  std::iota(indices.begin(), indices.end(), start);
  return sum_of(values - start, indices);
}

int main() {
  std::iota(first, first + n, 1), std::iota(second, second + n, 5);
  std::vector<std::vector<double>> blocks;
  for (int k = 0; k < 4; ++k) blocks.emplace_back(n, k);
  for (int round = 0; round < 2; ++round) {
    show("static", from(1, first), from(1, second));
    for (const std::vector<double>& each : blocks) show("heap", from(600, each.data()), from(5000, each.data()));
  }
}
