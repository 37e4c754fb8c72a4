// Stencils whose indices are clamped, wrap or are tested at the edges, at sizes with and without an interior.
// AGAIN: PCC_CANDIDATE=1
#include "Inputs/data.hpp"

#include <algorithm>

void clamped(float* out, const float* a, int rows, int n) {
  [[parallel]] for (int y = 0; y < rows; ++y)
    for (int x = 0; x < n; ++x) {
      float sum = 0;
      for (int dy = -2; dy <= 2; ++dy)
        for (int dx = -1; dx <= 2; ++dx)
          sum += float(dx + 3 * dy) * a[std::clamp(y + dy, 0, rows - 1) * n + std::clamp(x + dx, 0, n - 1)];
      out[y * n + x] = sum;
    }
}

float periodic(std::vector<float>& out, const std::vector<float>& a, std::size_t rows, std::size_t n) {
  float total = 0;
  [[parallel]] for (std::size_t y = 0; y < rows; ++y)
    for (std::size_t x = 0; x < n; ++x) {
      const std::size_t up = y == 0 ? rows - 1 : y - 1, down = (y + 1) % rows;
      out[y * n + x] = a[up * n + x] - a[down * n + x] + a[y * n + (x + n - 1) % n] - a[y * n + (x + 1) % n] / 2;
      total += out[y * n + x];
    }
  return total;
}

void mean_of_neighbours(int* out, const int* a, int rows, int n, int radius) {
  [[parallel]] for (int y = 0; y < rows; ++y)
    for (int x = 0; x < n; ++x) {
      int sum = 0, count = 0;
      for (int row = y - radius; row <= y + radius; ++row) {
        if (row < 0 || row >= rows) continue;
        for (int dx = -radius; dx <= radius; ++dx)
          if (x + dx >= 0 && x + dx < n) sum += a[row * n + x + dx], ++count;
      }
      out[y * n + x] = 100 * sum / count;
    }
}

// `limit` is no edge unless it is near an end, and `period` may be short.
void shifted(std::vector<int>& out, const std::vector<int>& a, long limit, int period) {
  [[parallel]] for (int i = 0; i < int(out.size()); ++i)
    out[i] = a[(i + 3) % period] + (i - 1 < limit ? a[i] : 7) + (i > 0 ? 2 * a[i - 1] : 0);
}

// Only the iterations from `limit` on reduce, and they count as the edge.
void reduce_at_edge(std::vector<int>& out, const std::vector<int>& a, long limit) {
  const long n = std::ssize(out);
  int best = -1000, sum = 0;
  long place = -1, last = -1;
  [[parallel]] for (long i = 1; i < n; ++i) {
    out[i] = a[i] + a[i - 1];
    if (i > limit && a[i] > best) best = a[i], place = i;
  }
  [[parallel]] for (long i = 1; i < n; ++i) {
    out[i] += a[i] - a[i - 1];
    if (i > limit) sum += a[i] + 1;
  }
  [[parallel]] for (long i = 1; i < n; ++i) {
    out[i] ^= a[i] * a[i - 1];
    if (i > limit) last = i;
  }
  show("at the edge", best, place, sum, last, digest(out));
}

int main() {
  for (const auto& [rows, columns] : {std::pair{1, 1}, {3, 50}, {40, 4}, {523, 259}}) {
    const int count = rows * columns;
    auto out = numbers<float>(count);
    clamped(out.data(), numbers<float>(count).data(), rows, columns);
    show("clamped", digest(out));
    const float total = periodic(out, numbers<float>(count), rows, columns);
    show("periodic", total, digest(out));

    auto whole = numbers<int>(count);
    for (const int radius : {0, 2}) {
      mean_of_neighbours(whole.data(), numbers<int>(count).data(), rows, columns, radius);
      show("mean", digest(whole));
    }
    reduce_at_edge(whole, numbers<int>(count), count - 9L);
    for (const long limit : {INT64_MIN, -1L, count / 3L, count - 5L, INT64_MAX})
      for (const int period : {count, count / 7 + 1}) {
        shifted(whole, numbers<int>(count), limit, period);
        show("shifted", digest(whole));
      }
  }
}
