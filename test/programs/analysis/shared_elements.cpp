// Updates of elements that only the data shows to be shared. Those that cannot be atomic run in order if they must.
// SERIAL-LAUNCHES: 12
// WARNS: depend on each other through 'best'
#include "case.hpp"
#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

struct flags {
  unsigned count : 12, rest : 20;
};

void smooth(const std::vector<int>& place, std::vector<double>& x) {
  [[parallel]] for (std::size_t i = 0; i < place.size(); ++i)
    x[place[i]] = std::sqrt(std::abs(x[place[i]])) + double(i);
}

void mixed(const std::vector<int>& a, const std::vector<int>& b) {
  const int n = int(a.size());
  std::vector<unsigned> v(33, 1), marks(32), sums(n);
  [[parallel]] for (int i = 0; i < n; ++i)
    v[a[i]] += i, v[a[i] + 1] *= 3;
  show("sum and product", v);
  [[parallel]] for (int i = 0; i < n; ++i)
    if (i % 2) v[a[i]] |= 1U << i % 30;
    else v[b[i] % 15] &= ~(1U << i / 2 % 30);
  [[parallel]] for (int i = 0; i < n; ++i)
    if (i % 3) v[a[i] + 16] |= 1U << i % 29;
    else v[a[i] + 16] &= ~(1U << i % 29);
  show("set and clear", v);
  [[parallel]] for (int i = 0; i < n; ++i)
    if (i % 2) v[a[i]] += i;
    else v[b[i] % 15] = 0;
  show("sum and store", v);

  [[parallel]] for (int i = 0; i < n; ++i) {
    marks[a[i]] = 1;
    for (int j = 0; j < 32; ++j) sums[i] += marks[j] * j;
    marks[a[i]] = 0;
  }
  [[parallel]] for (int i = 0; i < n; ++i) {
    marks[a[i]] = i;
    sums[i] += marks[b[i] % 16];
    marks[a[i]] = 0;
  }
  show("mark and clear", sums, marks);
}

int main() {
  const int n = 5000, m = 20;
  std::vector<double> x(n);
  std::vector<int> bin(n), place(n);
  for (int i = 0; i < n; ++i) x[i] = (i * 37 % 101) - 49.75, bin[i] = i * 7919 % 16, place[i] = i * 7919 % n;

  std::vector<double> best(16, -99);
  std::vector<int> at(16), rounded(16), counts(16), rank(n);
  std::vector<flags> packed(16);
  std::vector<char> reached(16);
  [[parallel]] for (int i = 0; i < n; ++i)
    if (x[i] > best[bin[i]]) best[bin[i]] = x[i], ++at[bin[i]];
  [[parallel]] for (int i = 0; i < n; ++i)
    rounded[bin[i]] += x[i];
  [[parallel]] for (int i = 0; i < n; ++i)
    ++packed[bin[i]].count;
  [[parallel]] for (int i = 0; i < n; ++i)
    rank[i] = counts[bin[i]]++;
  show("in order", best, at, rounded, packed[3].count + 0, counts, rank);

  mixed(bin, place);

  std::vector<double> sums(16), highest(16);
  bool changed = false;
  [[parallel]] for (int i = 0; i < n / m; ++i) {
    double sum = sums[bin[i]], most = highest[bin[i]];
    sum += 1;
    for (int j = 0; j < m; ++j) sum += x[i * m + j], most = std::max(most, x[i * m + j] * i);
    sums[bin[i]] = sum;
    highest[bin[i]] = most;
    if (!reached[bin[i]]) reached[bin[i]] = 1, changed = true;
  }
  show("folds and flags", sums, highest, reached, changed);

  std::vector<double> noisy = x, least(16, 99);
  noisy[n - 100] = std::nan("");
  [[parallel]] for (int i = 0; i < n; ++i)
    least[bin[i]] = least[bin[i]] < noisy[i] ? least[bin[i]] : noisy[i];
  show("a NaN starts its bin again", least);

  // One repeat, far from the start, among indices that are dense and among ones that are sparse.
  smooth(place, x);
  place[n - 1] = place[700];
  smooth(place, x);
  std::vector<double> large(100 * n);
  for (int& each : place) each *= 100;
  smooth(place, large);
  place[n - 1] = 1;
  smooth(place, large);
  show("one repeat", x, large[place[700]], large[1]);

  double* const end = x.data() + n;
  [[parallel]] for (std::size_t i = 0; i < x.size(); ++i)
    end[-1 - long((i + 1) % x.size())] = end[-1 - long((i + 1) % x.size())] / 2 + 1;
  show("below the pointer", x);

  std::vector<bool> bits(n);
  [[parallel]] for (int i = 0; i < n; ++i)
    bits[i * 7919 % n] = bin[i] > 3;
  [[parallel]] for (int i = 0; i < n; ++i)
    if (bits[i] && bin[i] > 8) bits[i] = false;
  show("neighbouring bits", bits);

  const int colour = n % 7 % 2;
  [[parallel]] for (int i = 1; i < n / m - 1; ++i)
    for (int j = 1; j < m - 1; ++j)
      if (((i + j) & 1) == colour) x[i * m + j] = x[i * m + j - 1] + x[(i - 1) * m + j];
  const std::span all(x);
  const std::size_t width = x.size() / 250;
  [[parallel]] for (std::size_t i = 0; i < 250; ++i) {
    const auto row = all.subspan(i * width, width);
    for (std::size_t j = 1; j < row.size(); ++j) row[j] += row[j - 1] / 2;
    std::sort(row.begin(), row.end());
    std::copy(row.begin() + 1, row.end(), row.begin());
  }
  show("no race", x);
}
