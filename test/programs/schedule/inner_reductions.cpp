// Inner loops shared by a team, cut into chunks or vectorised, for short and long rows and for few and many.
// AGAIN: PCC_CANDIDATE=1 PCC_CANDIDATE=2
#include "Inputs/data.hpp"

#include <algorithm>
#include <cmath>

void rows_of(float* y, float* top, const float* a, const float* x, int rows, int columns) {
  [[parallel]] for (int i = 0; i < rows; ++i) {
    float greatest = -3;
    for (int j = 0; j < columns; ++j) {
      y[i] += a[i * columns + j] * x[j];
      greatest = std::max(greatest, a[i * columns + j] + x[j]);
    }
    top[i] = greatest;
  }
}

void columns_of(double* y, const double* a, int rows, int columns) {
  [[parallel]] for (int j = 0; j < columns; ++j) {
    double sum = j;
    for (int i = 0; i < rows; ++i) sum -= a[i * columns + j];
    y[j] = 2 * sum;
  }
}

// Each loop needs what the one before it found, or what other members of the team wrote.
void centre(int* out, int* work, const int* a, int rows, int columns) {
  [[parallel]] for (int i = 0; i < rows; ++i) {
    int least = 99;
    for (int j = 0; j < columns; ++j) least = std::min(least, a[i * columns + j]);
    for (int j = 0; j < columns; ++j) work[i * columns + j] = a[i * columns + j] - least;
    int sum = 0;
    for (int j = 0; j < columns; ++j) sum += work[i * columns + columns - 1 - j] * (j % 3);
    out[i] = sum;
  }
}

// Neither inner loop may be reordered.
void in_order(unsigned* out, unsigned* running, const unsigned* a, int rows, int columns) {
  [[parallel]] for (int i = 0; i < rows; ++i) {
    unsigned hash = 1;
    for (int j = 0; j < columns; ++j) hash = hash * 31 + a[i * columns + j];
    out[i] = hash;
    for (int j = 1; j < columns; ++j) running[i * columns + j] += running[i * columns + j - 1];
  }
}

// The sums are in the array that they read. They can stay in registers only if `row` is not among the first `depth`.
void eliminate(unsigned* a, int row, int depth, int columns) {
  [[parallel]] for (int j = 0; j < columns; ++j)
    for (int k = 0; k < depth; ++k) a[row * columns + j] -= 3 * a[k * columns + j];
}

// The first of the greatest wins, or the starting value if nothing beats it. A float takes a sum of doubles.
void winners(int* out, float* norms, const float* a, int rows, int columns) {
  [[parallel]] for (int i = 0; i < rows; ++i) {
    float best = float(i % 3) * 4, squares = 0;
    int place = -1, parity = 7;
    for (int j = 0; j < columns; ++j) {
      if (a[i * columns + j] > best) best = a[i * columns + j], place = j, parity = j % 2;
      squares += std::pow(a[i * columns + j], 2);
    }
    out[i] = 2 * place + parity;
    norms[i] = squares;
  }
}

int main() {
  for (const auto& [rows, columns] : {std::pair{1, 1}, {5, 0}, {3, 40'011}, {20'011, 12}, {301, 133}, {260, 1100}}) {
    const int count = rows * columns;
    auto y = numbers<float>(rows), top = y;
    rows_of(y.data(), top.data(), numbers<float>(count, -20, 20).data(), numbers<float>(columns).data(), rows, columns);
    show("rows", digest(y), digest(top));

    std::vector<double> sums(columns);
    columns_of(sums.data(), numbers<double>(count).data(), rows, columns);
    show("columns", digest(sums));

    std::vector<int> out(rows), work(count);
    centre(out.data(), work.data(), numbers<int>(count, -500, 500).data(), rows, columns);
    show("centre", digest(out), digest(work));

    winners(out.data(), y.data(), numbers<float>(count, -5, 5).data(), rows, columns);
    show("winners", digest(out), digest(y));

    auto hashes = numbers<unsigned>(rows, 0, 9), running = numbers<unsigned>(count, 0, 9);
    in_order(hashes.data(), running.data(), numbers<unsigned>(count, 0, 9).data(), rows, columns);
    show("in order", digest(hashes), digest(running));

    for (const int row : {rows - 1, 0}) eliminate(running.data(), row, rows - 1, columns);
    show("eliminate", digest(running));
  }
}
