// Both sides build these OpenMP loops, each in its own namespace.

void relax_in_region(double* now, double* next, int n, int steps) {
#pragma omp parallel
  for (int step = 0; step < steps; ++step) {
#pragma omp for
    for (int i = 1; i < n - 1; ++i) next[i] = 0.5 * (now[i - 1] + now[i + 1]);
#pragma omp for
    for (int i = 1; i < n - 1; ++i) now[i] = 0.5 * (next[i - 1] + next[i + 1]);
  }
}

void sparse_product(const int* starts, const int* columns, const double* values, const double* x, double* y, int rows) {
#pragma omp parallel for
  for (int row = 0; row < rows; ++row) {
    double sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
    y[row] = sum;
  }
}

void wavefront(double* table, int n) {
  for (int diagonal = 2; diagonal < 2 * n - 1; ++diagonal) {
    const int first = std::max(1, diagonal - n + 1), end = std::min(n, diagonal);
#pragma omp parallel for
    for (int i = first; i < end; ++i)
      table[i * n + diagonal - i] = 0.5 * (table[(i - 1) * n + diagonal - i] + table[i * n + diagonal - i - 1]);
  }
}

void add_rows(const std::vector<std::vector<double>>& from, std::vector<std::vector<double>>& to) {
#pragma omp parallel for
  for (std::size_t i = 0; i < from.size(); ++i)
    for (std::size_t j = 0; j < from[i].size(); ++j) to[i][j] = 2 * from[i][j] + 1;
}

void update_columns(double* table, int rows, int columns) {
  for (int column = 1; column < columns; ++column) {
#pragma omp parallel for
    for (int row = 0; row < rows; ++row) table[row * columns + column] = table[row * columns + column - 1] / 2 + 1;
  }
}

void fill_each_row(std::vector<std::vector<double>>& rows) {
  for (std::vector<double>& row : rows) {
#pragma omp parallel for
    for (std::size_t j = 0; j < row.size(); ++j) row[j] = double(j) / 2;
  }
}

double steps_with_temporaries(std::size_t n) {
  std::vector<double> state(n, 1);
  for (int step = 0; step < 8; ++step) {
    std::vector<double> change(n + 1000L * step);
#pragma omp parallel for
    for (std::size_t i = 0; i < n; ++i) change[i] = state[i] / 2;
#pragma omp parallel for
    for (std::size_t i = 0; i < n; ++i) state[i] += change[n - 1 - i];
  }
  return state[0];
}
