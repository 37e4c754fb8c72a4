// Histograms, and memory that is reached through indices or pointers which are data.
#include "case.hpp"
#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

struct cell {
  float mass = 0;
  int count = 0;
};

struct field {
  int n;
  double *u, *v;
};

void gather(int n, const int* index, const float* from, float* to) {
  [[parallel]] for (int i = 0; i < n; ++i)
    to[i] = index[i] < 0 ? 0 : from[index[i]];
}

void masked(int n, const int* index, const float* from, float* to) {
  [[parallel]] for (int i = 0; i < n; ++i)
    if (index[i] >= 0 && index[i] != 13 * 998 % 999) to[i] += from[i - 1] + from[i + 1];
}

void count(const unsigned char* text, long n, unsigned* bins, int* highest) {
  [[parallel]] for (long i = 0; i < n; ++i) {
    bins[text[i]]++;
    highest[i % 3] = std::max<int>(highest[i % 3], text[i]);
  }
}

void rows(double** a, double** b, int n, int m) {
  [[parallel]] for (int i = 1; i < n; ++i)
    for (int j = 0; j < m; ++j) b[i][j] = a[i][j] - a[i - 1][j];
}

void sparse_rows(int n, double** values, int** columns, const double* x, double* y) {
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int j = 0; j < 8; ++j) y[i] += values[i][j] * x[columns[i][j]];
}

void fields(field* all, int count) {
  [[parallel]] for (int f = 0; f < count; ++f)
    for (int j = 0; j < all[f].n; ++j) all[f].v[j] += all[f].u[j] * f;
}

int main() {
  const int n = 999;
  std::vector<int> index(n), highest(3, 7);
  std::vector<float> from(n), to(n);
  std::vector<unsigned char> text(n);
  for (int i = 0; i < n; ++i) index[i] = i % 7 ? i * 13 % n : -1'000'000'000, from[i] = i % 32, text[i] = i * i % 251;
  gather(n, index.data(), from.data(), to.data());
  masked(n, index.data(), from.data(), to.data());
  std::vector<unsigned> bins(256, 1);
  count(text.data(), n, bins.data(), highest.data());
  show("bare", to, bins, highest);

  std::vector<cell> cells(10);
  std::vector<std::vector<int>> joint(4, std::vector<int>(5));
  std::vector<char> seen(300);
  std::int16_t narrow[8] = {};
  [[parallel]] for (int i = 0; i < n; ++i) {
    cell& c = cells[text[i] % 10];
    c.mass += from[i];
    ++c.count;
    seen[text[i]] = 1;
    narrow[text[i] % 8] += 100;
  }
  [[parallel]] for (int i = 0; i < n; ++i)
    joint[i % 4][text[i] % 5] += 2;
  for (const cell& c : cells) show("cell", c.mass, c.count);
  show("bins", joint, seen, narrow);

  std::vector<std::vector<double>> ragged(50), out(50);
  std::vector<double> sums(50);
  for (int i = 0; i < 50; ++i) ragged[i].assign(i % 6 + 8, i * i), out[i].resize(i % 6 + 8);
  [[parallel]] for (std::size_t i = 0; i < ragged.size(); ++i)
    for (double& value : ragged[i]) sums[i] += value += 1;
  std::vector<double*> a, b;
  std::vector<field> all;
  for (int i = 0; i < 50; ++i)
    a.push_back(ragged[i].data()), b.push_back(out[i].data()), all.push_back({i % 9, a[i], b[i]});
  rows(a.data(), b.data(), 50, 8);
  fields(all.data(), 50);
  std::vector<int*> columns;
  for (int i = 0; i < 50; ++i) index[i] = i * 3 % 50, columns.push_back(&index[i % 40]);
  std::vector<double> products(50);
  sparse_rows(50, a.data(), columns.data(), sums.data(), products.data());
  show("rows", sums, out, products);

  std::vector<float> least(5, 99);
  std::vector<bool> large(n, true);
  [[parallel]] for (int i = 0; i < n - 0.5; ++i) {
    float& bin = least[text[i] % 5];
    bin = bin < from[i] + i % 7 ? bin : from[i] + i % 7;
    large[i] = text[i] > 100;
  }
  show("shared words", least, large);

  std::vector<unsigned char> capped(5, 200);
  std::vector<int> folded(40, 900);
  [[parallel]] for (int i = 0; i < n; ++i) {
    const unsigned char cap = 12;
    unsigned char& bin = capped[text[i] % 3];
    bin = cap < bin ? cap : bin;
    for (int j = 0; j < 40; ++j) {
      folded[j] = std::min(folded[j], text[i] + j);
      if (i + j < folded[j % 37]) folded[j % 37] = i + j;
    }
  }
  show("updates are no scratch", capped, folded);

  const auto owned = std::make_unique<int[]>(n);
  [[parallel]] for (int i = 0; i < n; ++i) {
    int low = 0, high = 32;
    while (low < high) {
      const int middle = (low + high) / 2;
      if (from[middle] < text[i] / 8) low = middle + 1;
      else high = middle;
    }
    owned[i] = low + int(std::upper_bound(from.begin(), from.begin() + 32, 7.f) - from.begin());
  }
  show("search", std::vector<int>(owned.get(), owned.get() + n));
}
