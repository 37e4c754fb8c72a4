// Work-items that cooperate get one answer at every group size, which costs no new compilation.
// STATS: compilations <= 16
#include "case.hpp"

#include <pcc/pcc.hpp>

#include <atomic>
#include <cmath>
#include <numeric>
#include <vector>

void tiled_product(int n) {
  constexpr int tile = 8;
  std::vector<float> a(n * n), b(n * n), c(n * n);
  for (int k = 0; k < n * n; ++k) a[k] = float(k % 7), b[k] = float(k % 5);
  const int padded = (n + tile - 1) / tile * tile;
  pcc::launch(pcc::grid{padded, padded}.with_local(tile, tile), [&](pcc::kernel_context context) {
    const auto left = context.local_array<float[tile], tile>(), right = context.local_array<float[tile], tile>();
    const int x = context.local_id(0), y = context.local_id(1), column = context.global_id(0),
              row = context.global_id(1);
    float sum = 0;
    for (int first = 0; first < n; first += tile) {
      left[y][x] = row < n && first + x < n ? a[row * n + first + x] : 0;
      right[y][x] = column < n && first + y < n ? b[(first + y) * n + column] : 0;
      context.barrier();
      for (int k = 0; k < tile; ++k) sum += left[y][k] * right[k][x];
      context.barrier();
    }
    if (row < n && column < n) c[row * n + column] = sum;
  });
  for (int k = 0; k < n * n; ++k) {
    float expected = 0;
    for (int j = 0; j < n; ++j) expected += a[k / n * n + j] * b[j * n + k % n];
    REQUIRE(c[k] == expected);
  }
}

/// Local arrays of launch-time size whose roles swap, a private array that lives across barriers, and a bare pointer.
void scans(int size) {
  std::vector<long> values(size * 3);
  std::iota(values.begin(), values.end(), 1);
  long* data = values.data();
  pcc::launch(pcc::grid{size * 3}.with_local(size), [=](pcc::kernel_context context) {
    auto from = context.local_array<long>(context.local_size(0)), to = context.local_array<long>(size);
    const std::size_t me = context.local_id(0);
    long history[1000];
    int steps = 0;
    history[0] = from[me] = data[context.global_id(0)];
    for (std::size_t distance = 1; distance < from.size(); distance *= 2) {
      context.barrier();
      history[++steps] = to[me] = from[me] + (me >= distance ? from[me - distance] : 0);
      std::swap(from, to);
    }
    data[context.global_id(0)] = history[steps];
  });
  for (long k = 0; k < size * 3; ++k) REQUIRE(values[k] == (k / size * size + k + 2) * (k % size + 1) / 2);
}

/// Trip counts and exits that the translator cannot see to be the same in the whole group.
void data_dependent_control(int size) {
  std::vector<int> rounds(4);
  pcc::launch(pcc::grid{4 * size}.with_local(size), [&](pcc::kernel_context context) {
    const auto left = context.local_array<int, 1>();
    const int me = context.local_id(0), group = context.global_id(0) / context.local_size(0);
    if (group == 3) return;
    if (me == 0) left[0] = size * (group + 2);
    int count = 0;
    for (int i = me; i < 3 * size; i += size) context.barrier(), ++count;
    while (true) {
      const int seen = left[0];
      context.barrier();
      if (seen == 0) break;
      std::atomic_ref(left[0]).fetch_sub(1);
      context.barrier();
      if (group == 1) continue;
      ++count;
    }
    if (me == size - 1) rounds[group] = count;
  });
  REQUIRE(rounds == std::vector{5, 3, 7, 0});
}

void sub_groups(int width, int height) {
  const int size = width * height;
  std::vector<double> sums(2), turned(2 * size);
  pcc::launch(pcc::grid{width, 2 * height}.with_local(width, height), [&](pcc::kernel_context context) {
    const auto partial = context.local_array<double, 32>();
    const std::size_t id = context.global_id(1) * width + context.global_id(0), lane = context.lane();
    turned[id] = std::sqrt(context.sub_group_shuffle(float(id * id), lane + 1));
    const double sum = context.sub_group_sum(double(id));
    if (lane == 0) partial[context.sub_group_id()] = sum;
    context.barrier();
    if (context.sub_group_id() == 0)
      sums[context.group_id(1)] = context.sub_group_sum(int(lane) < size / 32 ? partial[lane] : 0);
  });
  REQUIRE(sums[0] == size * (size - 1) / 2 && sums[1] == sums[0] + size * size);
  for (int k = 0; k < 2 * size; ++k) REQUIRE(std::abs(turned[k] - (k / 32 * 32 + (k + 1) % 32)) < 1e-2);
}

/// The barrier orders global memory too, under either of its names.
void reverse(const int* in, int* out, int size) {
  pcc::launch(pcc::grid{size}.with_local(size), [=](pcc::kernel_context context) {
    const int value = in[context.local_id(0)];
    context.barrier();
    out[size - 1 - context.local_id(0)] = value;
  });
}

int main() {
  for (const int n : {1, 24, 37}) tiled_product(n);
  for (const int size : {1, 3, 64, 100, 256}) scans(size), data_dependent_control(size);
  scans(1024);
  sub_groups(32, 1), sub_groups(8, 12), sub_groups(256, 1);
  std::vector<int> values(200);
  std::iota(values.begin(), values.end(), 0);
  reverse(values.data(), values.data(), 200);
  for (int k = 0; k < 200; ++k) REQUIRE(values[k] == 199 - k);
}
