// Tiled contractions of several kinds, from a single result to several tiles with ragged edges.
// AGAIN: PCC_CANDIDATE=1
#include "Inputs/data.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

// An imperfect nest, in the order i, k, j, that accumulates in memory.
void update(float* c, const float* a, const float* b, int rows, int columns, int depth, float alpha) {
  [[parallel]] for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) c[i * columns + j] *= 3;
    for (int k = 0; k < depth; ++k)
      for (int j = 0; j < columns; ++j) c[i * columns + j] += alpha * a[i * depth + k] * b[k * columns + j];
  }
}

// Batched, with both operands transposed, small elements, and a state that depends on the order.
void min_plus(int* least, int* via, const short* a, const int* b, int rows, int columns, int depth) {
  [[parallel]] for (int batch = 0; batch < 2; ++batch)
    for (int i = 0; i < rows; ++i)
      for (int j = 0; j < columns; ++j) {
        int best = 1000 + i, place = -1;
        for (int k = 0; k < depth; ++k) {
          const int length = a[k * rows + i] + b[(batch * columns + j) * depth + k];
          if (length < best) best = length, place = k;
        }
        least[(batch * rows + i) * columns + j] = best;
        via[(batch * rows + i) * columns + j] = place;
      }
}

// The results go through an epilogue, and into a reduction.
double distances(double* out, const double* a, const double* b, int rows, int columns, int depth) {
  double total = 0;
  [[parallel]] for (int i = 0; i < rows; ++i)
    for (int j = 0; j < columns; ++j) {
      double sum = 0;
      for (int k = 0; k < depth; ++k) {
        const double difference = a[i * depth + k] - b[j * depth + k];
        sum += difference * difference;
      }
      out[j * rows + i] = std::min(sum, 500.0) + j;
      total += sum;
    }
  return total;
}

// Both kinds of triangle. Neither touches the first or the last row of one of its operands.
void triangles(float* c, const float* a, const float* b, int n, int depth) {
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int j = 0; j < i; ++j)
      for (int k = 0; k < depth; ++k) c[i * n + j] += a[(i - 1) * depth + k] * b[j * depth + k];
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int j = i + 1; j < n; ++j) {
      float sum = 0;
      for (int k = 0; k < depth; ++k) sum += a[i * depth + k] * b[(j - 1) * depth + k];
      c[i * n + j] = sum;
    }
}

// A NaN in a result stays, and one in an operand is passed over.
void relax(float* c, const float* a, const float* b, int rows, int columns, int depth) {
  [[parallel]] for (int i = 0; i < rows; ++i)
    for (int j = 0; j < columns; ++j)
      for (int k = 0; k < depth; ++k)
        c[i * columns + j] = std::min(c[i * columns + j], a[i * depth + k] + b[k * columns + j]);
}

// An imperfect nest that fills both halves of its result, with too long a body to unroll.
void similarity(unsigned* c, const unsigned* a, int n, int depth) {
  [[parallel]] for (int i = 0; i < n; ++i) {
    c[i * n + i] = 1;
    for (int j = i + 1; j < n; ++j) {
      unsigned hash = 0;
      for (int k = 0; k < depth; ++k) {
        const unsigned x = a[k * n + i], y = a[k * n + j];
        hash = ((hash ^ (hash >> 7)) * 31 + (x * y ^ (x + k))) * 5 + (x < y ? x - y : y | 8);
      }
      c[i * n + j] = c[j * n + i] = hash;
    }
  }
}

int main() {
  const int shapes[][3] = {{1, 1, 1}, {40, 30, 0}, {3, 5, 700}, {30, 33, 17}, {131, 70, 64}, {259, 530, 263}};
  for (const auto& [rows, columns, depth] : shapes) {
    auto c = numbers<float>(rows * columns);
    update(c.data(), numbers<float>(rows * depth).data(), numbers<float>(depth * columns).data(), rows, columns, depth,
           2);
    show("update", digest(c));

    std::vector<int> least(2 * rows * columns), via = least;
    min_plus(least.data(), via.data(), numbers<short>(rows * depth, -90, 90).data(),
             numbers<int>(2 * depth * columns, 0, 90).data(), rows, columns, depth);
    show("min-plus", digest(least), digest(via));

    std::vector<double> out(rows * columns);
    const double total = distances(out.data(), numbers<double>(rows * depth).data(),
                                   numbers<double>(depth * columns).data(), rows, columns, depth);
    show("distances", total, digest(out));

    auto square = numbers<float>(rows * rows);
    triangles(square.data(), numbers<float>((rows - 1) * depth).data(),
              numbers<float>((rows - 1) * depth, -3, 5).data(), rows, depth);
    show("triangles", digest(square));

    auto a = numbers<float>(rows * depth + 1, -99, 99);
    c.back() = a.front() = NAN;
    relax(c.data(), a.data(), numbers<float>(depth * columns, 0, 99).data(), rows, columns, depth);
    const bool kept = std::isnan(std::exchange(c.back(), 0));
    show("relax", kept, digest(c));

    std::vector<unsigned> hashes(rows * rows);
    similarity(hashes.data(), numbers<unsigned>(rows * depth, 0, 99).data(), rows, depth);
    show("similarity", digest(hashes));
  }
}
