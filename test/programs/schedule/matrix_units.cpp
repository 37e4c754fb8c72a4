// Products of doubles, halves and bytes, with each factor stored either way, and tiles that pass every edge.
// DEVICES: cuda
// AGAIN: PCC_CANDIDATE=1 PCC_CANDIDATE=2
#include "case.hpp"

#include <array>
#include <cstdint>
#include <vector>

namespace {

/// Small integers, so that every order gives the same sums.
template <class T> std::vector<T> matrix(int size, int least, int seed) {
  std::vector<T> values(size);
  for (int i = 0; i < size; ++i) values[i] = T(least + (i * seed + i / 97) % 19);
  return values;
}

template <class T> void show_digest(const char* label, const std::vector<T>& values) {
  std::uint64_t digest = 0;
  for (const T each : values) digest = digest * 1'000'003 + std::uint64_t(std::int64_t(each));
  show(label, digest);
}

template <class Sum, class A, class B> void products(int rows, int columns, int depth, int least_a, int least_b) {
  const std::vector<A> a = matrix<A>(rows * depth, least_a, 7);
  const std::vector<B> b = matrix<B>(depth * columns, least_b, 5);
  std::vector<Sum> c(rows * columns, 3);
  [[parallel]] for (int i = 0; i < rows; ++i)
    for (int j = 0; j < columns; ++j)
      for (int k = 0; k < depth; ++k) c[i * columns + j] += Sum(a[i * depth + k]) * Sum(b[k * columns + j]);
  show_digest("by rows", c);
  [[parallel]] for (int i = 0; i < rows; ++i)
    for (int j = 0; j < columns; ++j) {
      Sum sum = 2 * c[i * columns + j];
      for (int k = 0; k < depth; ++k) sum -= Sum(b[j * depth + k]) * Sum(a[k * rows + i]);
      c[i * columns + j] = sum > 0 ? sum : Sum(i - j);
    }
  show_digest("by columns", c);
}

void triangle(int n, int depth, double scale) {
  const std::vector<double> a = matrix<double>(n * depth, -9, 3);
  std::vector<double> c(n * n, 1);
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int j = 0; j <= i; ++j)
      for (int k = 0; k < depth; ++k) c[i * n + j] += scale * a[i * depth + k] * a[j * depth + k];
  show_digest("triangle", c);
}

} // namespace

int main() {
  // The first sizes allow wide loads.
  for (const auto [rows, columns, depth] : {std::array{1604, 1500, 272}, {1601, 1503, 269}}) {
    products<double, double, double>(rows, columns, depth, -9, -7);
    products<float, _Float16, _Float16>(rows, columns, depth, -9, -7);
    products<int, std::int8_t, std::uint8_t>(rows, columns, depth, -9, 200);
  }
  triangle(1300, 45, 2);
}
