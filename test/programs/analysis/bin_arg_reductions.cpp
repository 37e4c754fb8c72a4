// Bins that keep their best candidate, or their first, with what follows it.
// SERIAL-LAUNCHES: 6
// WARNS: 'best' and 'x' overlap in memory|'x' and 'best' overlap in memory
#include "case.hpp"
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

struct peak {
  float height = -1;
  int at = -1;
  unsigned count = 0;
  short place[2] = {};
};

void highest(const double* x, const int* bin, int n, double* best, int* at) {
  [[parallel]] for (int i = 0; i < n; ++i)
    if (x[i] > best[bin[i]]) best[bin[i]] = x[i], at[bin[i]] = i;
}

void keys(const std::vector<double>& x, const std::vector<int>& bin) {
  const int n = int(x.size());
  std::vector<double> best(40, -99), least(40, 99);
  std::vector<int> at(40, -1), last(40, -1);
  best[21] = 1000;
  highest(x.data(), bin.data(), n, best.data() + 20, at.data() + 20);
  show("bare pointers", best, at);

  std::vector<std::int64_t> wide(20, std::numeric_limits<std::int64_t>::max());
  double sum = 0;
  bool improved = false;
  std::vector<float> halves(n);
  [[parallel]] for (int i = n - 1; i >= 0; --i) {
    const int k = bin[i] + 3;
    if (i % 5 != 0 && x[i] <= least[k]) least[k] = x[i], last[k] = i, improved = true;
    const std::int64_t key = (std::int64_t(i % 7) - 3) * (std::int64_t{1} << 60) + i % 11;
    if (key < wide[k]) wide[k] = key, at[k] = i;
    if (!std::isnan(x[i])) sum += x[i];
    halves[i] = float(i) / 2;
  }
  show("ties, two keys and other work", least, last, wide, at, improved, sum, halves);

  std::vector<peak> peaks(16);
  [[parallel]] for (int i = 0; i < n; ++i) {
    peak& p = peaks[bin[i] + 3];
    ++p.count;
    const float height = float(x[i]) * 2;
    if (height > p.height) p.height = height, p.at = i, p.place[0] = short(i / 50), p.place[1] = short(i % 50);
  }
  for (const peak& p : peaks) show("members", p.height, p.at, p.count, p.place);

  std::vector<double> columns(50, -99);
  std::vector<int> rows(50);
  [[parallel]] for (int i = 0; i < n / 50; ++i)
    for (int j = 0; j < 50; ++j)
      if (x[i * 50 + j] > columns[j]) columns[j] = x[i * 50 + j], rows[j] = i;
  show("columns", columns, rows);
}

void empty_bins(const std::vector<double>& x, const std::vector<int>& bin) {
  const int n = int(x.size());
  std::vector<int> at(20, -1), first(20, -1), chosen(20, 1);
  at[5] = 77;
  [[parallel]] for (int i = 0; i < n; ++i) {
    int& best = at[bin[i] + 3];
    if (best < 0 || x[i] > x[best]) best = i;
  }
  [[parallel]] for (int i = 0; i < n; ++i)
    if (x[i] < x[chosen[bin[i] + 3]]) chosen[bin[i] + 3] = i;
  [[parallel]] for (int i = 0; i < n; ++i)
    if (x[i] > 40 && first[bin[i] + 3] == -1) first[bin[i] + 3] = i;
  show("by index", at, chosen, first);
  [[parallel]] for (int i = 0; i < n; ++i)
    if (const int k = bin[i] + 3; chosen[k] <= 1000) chosen[k] = 1000, at[k] = i;
  show("the last of equal keys", chosen, at);

  std::vector<char> seen(20), is_first(n);
  std::vector<float> least(20);
  int distinct = 0;
  [[parallel]] for (int i = 0; i < n; ++i)
    if (const int k = bin[i] + 3; !seen[k] || float(x[i]) < least[k]) seen[k] = 1, least[k] = float(x[i]);
  seen.assign(20, 0);
  [[parallel]] for (int i = 0; i < n; ++i)
    if (!seen[bin[i] + 3]) seen[bin[i] + 3] = 1, is_first[i] = 1, ++distinct;
  show("by flag", least, seen, is_first, distinct);
}

void spellings(const std::vector<double>& x, const std::vector<int>& bin) {
  const int n = int(x.size());
  std::vector<double> depth(20, 99), centre(20, 7.25), scaled(n);
  std::vector<int> colour(20), nearest(20, -1), at(20);
  [[parallel]] for (int i = 0; i < n; ++i) {
    const int k = bin[i] + 3;
    if (x[i] >= depth[k]) continue;
    depth[k] = x[i], colour[k] = i;
  }
  [[parallel]] for (int i = n - 1; i >= 0; --i) {
    const int k = bin[i] + 3;
    if (nearest[k] < 0 || std::abs(x[i] - centre[k]) < std::abs(x[nearest[k]] - centre[k])) nearest[k] = i;
  }
  [[parallel]] for (int i = 0; i < n; ++i) {
    const int k = bin[i] + 3;
    scaled[i] = x[i] * 4;
    if (scaled[i] > centre[k])
      if (i % 3 != 0) centre[k] = scaled[i], at[k] = i;
  }
  show("spellings", depth, colour, nearest, centre, at);
}

/// No single iteration decides these bins.
void in_order(const std::vector<double>& x, const std::vector<int>& bin) {
  const int n = int(x.size());
  std::vector<double> best(20, 1000), most(20, -99);
  std::vector<int> at(21), first(20, -1);
  [[parallel]] for (int i = 0; i < n; ++i)
    if (const int k = bin[i] + 3; std::abs(x[i] - i % 9) < std::abs(best[k] - i % 9)) best[k] = x[i], at[k] = i;
  show("a measure that moves", best, at);
  [[parallel]] for (int i = 0; i < n; ++i)
    if (const int k = bin[i] + 3; x[i] > most[k]) most[k] = x[i], at[k] = i, at[k + 1] = -i;
  [[parallel]] for (int i = 0; i < n; ++i)
    if (const int k = bin[i] + 3; first[k] < 0) first[k] = int(x[i]);
  show("a neighbour's member, and a winner that looks like none", at, first);
}

int main() {
  const int n = 3000;
  std::vector<double> x(n);
  std::vector<int> bin(n);
  for (int i = 0; i < n; ++i) x[i] = (i * 37 % 101) - 50 + (i % 3) * 0x1p-40, bin[i] = i * 7919 % 16 - 3;
  for (int i = 9; i < n; i += 16) x[i] = i % 32 == 9 ? -0.0 : 0.0;
  empty_bins(x, bin);
  spellings(x, bin);
  in_order(x, bin);

  x[0] = x[500] = x[501] = std::nan("");
  keys(x, bin);
  std::vector<int> best_of(20, -1);
  [[parallel]] for (int i = 0; i < n; ++i)
    if (int& best = best_of[bin[i] + 3]; best < 0 || x[i] > x[best]) best = i;
  show("a NaN that comes first stays", best_of);

  std::vector<int> at(20);
  highest(x.data(), bin.data(), n, x.data() + 100, at.data() + 3);
  show("overlap", x, at);

  std::vector<double> best(20, -99), copy(n);
  double *to = copy.data(), *from = to;
  [[parallel]] for (int i = 0; i < n; ++i) {
    to[i] = i % 50;
    if (from[i] > best[bin[i] + 3]) best[bin[i] + 3] = from[i], at[bin[i] + 3] = i;
  }
  show("a key that is stored under another name", best, at);
}
