/// Conjugate gradients: solve a sparse linear system, here Poisson's equation on a square.
///
/// A solver is many short loops over the same arrays, so copies would cost more than the work. The vectors stay on
/// the device by themselves, from one function to the next, until the host reads them. In each iteration only two sums
/// come back to the host.
///
/// Run:  tools/run examples/conjugate_gradient.cpp
/// See:  docs/tutorial.md
#include <pcc/pcc.hpp>

#include <cmath>
#include <cstdio>
#include <span>
#include <vector>

/// Compressed rows: those of row `i` are the entries from `start[i]` up to `start[i + 1]`.
struct sparse_matrix {
  std::vector<int> start{0}, column;
  std::vector<double> value;
};

void multiply(const sparse_matrix& a, std::span<const double> x, std::span<double> y) {
  [[parallel]] for (std::size_t i = 0; i < y.size(); ++i) {
    double sum = 0;
    for (int k = a.start[i]; k < a.start[i + 1]; ++k) sum += a.value[k] * x[a.column[k]];
    y[i] = sum;
  }
}

double dot(std::span<const double> x, std::span<const double> y) {
  double sum = 0;
  [[parallel]] for (std::size_t i = 0; i < x.size(); ++i)
    sum += x[i] * y[i];
  return sum;
}

/// y = a x + b y
void combine(double a, std::span<const double> x, double b, std::span<double> y) {
  [[parallel]] for (std::size_t i = 0; i < y.size(); ++i)
    y[i] = a * x[i] + b * y[i];
}

/// Solves a x = b for an `x` that starts as zeros, and gives the number of iterations.
int solve(const sparse_matrix& a, const std::vector<double>& b, std::vector<double>& x) {
  std::vector<double> residual = b, direction = b, product(b.size());
  double error = dot(residual, residual);
  int iterations = 0;
  for (const double goal = 1e-24 * error; error > goal && iterations < std::ssize(b); ++iterations) {
    multiply(a, direction, product);
    const double step = error / dot(direction, product), previous = error;
    combine(step, direction, 1, x);
    combine(-step, product, 1, residual);
    error = dot(residual, residual);
    combine(1, residual, error / previous, direction);
  }
  return iterations;
} // The wraps end, and `x` is written back.

sparse_matrix laplacian(int side) {
  sparse_matrix a;
  for (int i = 0; i < side * side; ++i) {
    const auto add = [&](int column, double value) {
      a.column.push_back(column);
      a.value.push_back(value);
    };
    if (i >= side) add(i - side, -1);
    if (i % side > 0) add(i - 1, -1);
    add(i, 4);
    if (i % side < side - 1) add(i + 1, -1);
    if (i < side * (side - 1)) add(i + side, -1);
    a.start.push_back(int(a.column.size()));
  }
  return a;
}

int main() {
  const int side = 128, n = side * side;
  const sparse_matrix a = laplacian(side);
  std::vector<double> truth(n), b(n), x(n);
  for (int i = 0; i < n; ++i) truth[i] = std::sin(0.01 * i);
  multiply(a, truth, b);

  const int iterations = solve(a, b, x);
  double error = 0;
  for (int i = 0; i < n; ++i) error = std::hypot(error, x[i] - truth[i]);
  std::printf("%d unknowns, %d iterations, error %.1e\n", n, iterations, error);
  return error < 1e-6 ? 0 : 1;
}
