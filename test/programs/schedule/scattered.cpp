// Histograms with private bins, updates that become sums, and sparse rows.
// AGAIN: PCC_CANDIDATE=1 PCC_CANDIDATE=2
#include "Inputs/data.hpp"

#include <algorithm>
#include <memory>

// The bins may reach far beyond the private ones, on both sides.
void histogram(int* counts, double* weights, int* greatest, const int* keys, const int* values, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) {
    ++counts[keys[i]];
    weights[keys[i]] += values[i];
    greatest[keys[i]] = std::max(greatest[keys[i]], values[i]);
  }
}

// Elements smaller than a word, whose neighbours other threads update at the same time.
void small_bins(unsigned char* counts, short* least, bool* odd, const int* keys, const int* values, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) {
    ++counts[keys[i]];
    least[keys[i]] = std::min(least[keys[i]], short(values[i]));
    odd[keys[i]] ^= values[i] > 0;
  }
}

// One pass over the matrix gives a sum for each row, and updates one for each column.
void add_rows(float* y, float* sums, const float* a, const float* x, int rows, int columns) {
  [[parallel]] for (int i = 0; i < rows; ++i) {
    sums[i] = 0;
    for (int j = 0; j < columns; ++j) {
      y[j] += a[i * columns + j] * x[i];
      sums[i] += a[i * columns + j];
    }
  }
}

void sparse(float* y, const int* start, const int* column, const double* entry, const float* x, int rows) {
  [[parallel]] for (int r = 0; r < rows; ++r) {
    float sum = 1;
    for (int k = start[r]; k < start[r + 1]; ++k) sum += float(entry[k]) * x[column[k]];
    y[r] = sum;
  }
}

int main() {
  for (const auto& [n, reach] : {std::pair{10, 3}, {100'003, 100}, {100'003, 20'000}}) {
    auto counts = numbers<int>(2 * reach + 1), greatest = numbers<int>(2 * reach + 1, -99, -90);
    auto weights = numbers<double>(2 * reach + 1);
    histogram(&counts[reach], &weights[reach], &greatest[reach], numbers<int>(n, -reach, reach).data(),
              numbers<int>(n, -90, 9).data(), n);
    show("histogram", digest(counts), digest(weights), digest(greatest));

    auto bytes = numbers<unsigned char>(2 * reach + 1, 0, 255);
    auto least = numbers<short>(2 * reach + 1, 90, 99);
    const auto odd = std::make_unique<bool[]>(2 * reach + 1);
    small_bins(&bytes[reach], &least[reach], &odd[reach], numbers<int>(n, -reach, reach).data(),
               numbers<int>(n, -900, 900).data(), n);
    show("small bins", digest(bytes), digest(least), digest(std::vector<int>(&odd[0], &odd[0] + 2 * reach + 1)));
  }
  for (const auto& [rows, columns] : {std::pair{2, 3}, {1003, 140}}) {
    auto y = numbers<float>(columns), sums = numbers<float>(rows);
    add_rows(y.data(), sums.data(), numbers<float>(rows * columns).data(), numbers<float>(rows).data(), rows, columns);
    show("add rows", digest(y), digest(sums));
  }
  for (const auto& [rows, longest] : {std::pair{3, 5000}, {1501, 3}, {1501, 70}}) {
    std::vector<int> start{0};
    for (const int length : numbers<int>(rows, 0, longest)) start.push_back(start.back() + length);
    std::vector<float> y(rows);
    sparse(y.data(), start.data(), numbers<int>(start.back(), 0, 99).data(), numbers<double>(start.back()).data(),
           numbers<float>(100).data(), rows);
    show("sparse", digest(y));
  }
}
