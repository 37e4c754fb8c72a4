// Stencils and transposes, at sizes that leave partial tiles on every side.
// AGAIN: PCC_CANDIDATE=1
#include "Inputs/data.hpp"

void five_points(float* out, const float* a, int rows, int n) {
  [[parallel]] for (int i = 1; i < rows - 1; ++i)
    for (int j = 1; j < n - 1; ++j)
      out[i * n + j] =
          a[i * n + j] + 2 * a[i * n + j - 1] + 3 * a[i * n + j + 1] + 5 * a[(i - 1) * n + j] + 7 * a[(i + 1) * n + j];
}

double seven_points(double* out, const double* a, int planes, int rows, int n) {
  double change = 0;
  [[parallel]] for (int i = 1; i < planes - 1; ++i)
    for (int j = 1; j < rows - 1; ++j)
      for (int k = 1; k < n - 1; ++k) {
        const int at = (i * rows + j) * n + k;
        out[at] = a[at - 1] + 2 * a[at + 1] + 3 * a[at - n] + 5 * a[at + n] + 7 * a[at - rows * n] - a[at + rows * n];
        change += out[at] - a[at];
      }
  return change;
}

void filter(float* out, const float* a, const float* weight, int rows, int n) {
  [[parallel]] for (int i = 1; i < rows - 1; ++i)
    for (int j = 1; j < n - 1; ++j) {
      float sum = 0;
      for (int p = -1; p <= 1; ++p)
        for (int q = -1; q <= 1; ++q) sum += weight[3 * p + q + 4] * a[(i - p) * n + j + q];
      out[i * n + j] = sum;
    }
}

// `count` need not make whole rows.
void flat_transpose(float* out, const float* a, int count, int rows, int columns) {
  [[parallel]] for (int at = 0; at < count; ++at)
    out[at % columns * rows + at / columns] += a[at];
}

void transpose(float* out, const float* a, int rows, int columns) {
  [[parallel]] for (int i = 0; i < rows; ++i)
    for (int j = 0; j < columns; ++j) out[j * rows + i] = a[i * columns + j];
}

void add_transposed(double* out, const double* a, const unsigned char* mask, int batches, int rows, int columns) {
  [[parallel]] for (int b = 0; b < batches; ++b)
    for (int i = 0; i < rows; ++i)
      for (int j = 0; j < columns; ++j)
        out[(b * rows + i) * columns + j] += a[(b * columns + j) * rows + i] * mask[j * rows + i];
}

int main() {
  for (const auto& [rows, columns] : {std::pair{3, 3}, {2, 50}, {67, 130}, {523, 259}}) {
    const int count = rows * columns;
    auto out = numbers<float>(count);
    five_points(out.data(), numbers<float>(count).data(), rows, columns);
    show("five points", digest(out));
    transpose(out.data(), numbers<float>(count).data(), rows, columns);
    show("transpose", digest(out));
    filter(out.data(), numbers<float>(count).data(), numbers<float>(9).data(), rows, columns);
    for (const int part : {count, count - 1})
      flat_transpose(out.data(), numbers<float>(count).data(), part, rows, columns);
    show("filter, and a flat index", digest(out));

    auto block = numbers<double>(5 * count);
    const double change = seven_points(block.data(), numbers<double>(5 * count).data(), 5, rows, columns);
    show("seven points", change, digest(block));
    add_transposed(block.data(), numbers<double>(5 * count).data(), numbers<unsigned char>(count, 0, 3).data(), 5, rows,
                   columns);
    show("add transposed", digest(block));
  }
}
