// A search or a bin that one iteration updates in several places.
// SERIAL-LAUNCHES: 7
#include "case.hpp"
#include <algorithm>
#include <utility>
#include <vector>

constexpr int n = 3000;

void searches(const std::vector<int>& x, const std::vector<int>& y) {
  int hit = -1, side = 0, place = 0, at = -1, lowest = 0;
  std::pair<int, int> least{99, 0};
  [[parallel]] for (int i = 0; i < n - 1; i += 2) {
    if (hit < 0 && x[i] + y[i] > 80) hit = i, side = 1;
    if (hit < 0 && x[i] - y[i] > 70) hit = i, side = -1;
    if (x[i] > x[place]) place = i;
    if (x[i + 1] > x[place]) place = i + 1;
    least = std::min(least, {x[i], -i});
    least = std::min(least, {y[i], i});
    if (at < 0 || x[i] <= lowest) lowest = x[i], at = i;
    if (i % 3 != 0 && (at < 0 || y[i] <= lowest)) lowest = y[i], at = i + n;
  }
  show("searches", hit, side, place, least.first, least.second, at, lowest);
}

void tests_that_may_fail(const std::vector<int>& x, const std::vector<int>& y) {
  int hit = -1, found = 0;
  [[parallel]] for (int i = 0; i < n; ++i)
    if (x[i] > 48 && hit < 0) hit = i, found = y.at(i / 2);
  show("a checked follower", hit, found);

  // Only candidates that have lost to the first would divide by zero.
  int best = -99, at = -1;
  [[parallel]] for (int i = 0; i < n; ++i)
    if (const int key = i == 0 ? 99 : x[i]; key > best && 1000 / (i == 0 ? 1 : y[i] & 1) > 0) best = key, at = i;
  std::pair<int, int> least{99, 0};
  [[parallel]] for (int i = 0; i < n; ++i)
    least = std::min(least, {x[i] / (y[i] | 1), i});
  show("division", best, at, least.first, least.second);
}

/// The lightest edge of each vertex, as in Boruvka's algorithm.
void edges(const std::vector<int>& weight, const std::vector<int>& from, const std::vector<int>& to) {
  std::vector<double> lightest(20, 99);
  std::vector<int> edge(20, -1), chosen(20, -1), parent(20, -1), pairs(40, 99), last(40);
  [[parallel]] for (int e = 0; e < n; ++e) {
    const int u = from[e], v = to[e] + 1;
    if (weight[e] < lightest[u]) lightest[u] = weight[e], edge[u] = e;
    if (weight[e] < lightest[v]) edge[v] = -e, lightest[v] = weight[e];
  }
  [[parallel]] for (int e = 0; e < n; ++e) {
    const int u = from[e], v = to[e];
    if (u == v) continue;
    if (chosen[u] < 0 || weight[e] < weight[chosen[u]]) chosen[u] = e;
    if (chosen[v] < 0 || weight[e] < weight[chosen[v]]) chosen[v] = e;
    if (weight[e] > 40 && parent[u] == -1) parent[u] = v;
    if (weight[e] > 30 && parent[v] == -1) parent[v] = u;
  }
  show("edges", lightest, edge, chosen, parent);
  [[parallel]] for (int e = 0; e < n; ++e)
    for (int end = 0; end < 2; ++end)
      if (const int k = end == 0 ? from[e] : to[e] + 20; weight[e] <= pairs[k]) pairs[k] = weight[e], last[k] = e;
  show("both ends in a loop", pairs, last);
  edge.assign(20, -1);
  [[parallel]] for (int e = 0; e < n; ++e) {
    if (edge[from[e]] < 0 || weight[e] < pairs[from[e]]) pairs[from[e]] = weight[e], edge[from[e]] = e;
    if (edge[to[e]] < 0 || -49 < pairs[to[e]]) pairs[to[e]] = -49, edge[to[e]] = e;
  }
  show("a constant candidate", pairs, edge);
}

/// The updates of each loop differ, so no single iteration decides a bin.
void unlike_updates(const std::vector<int>& x, const std::vector<int>& from, const std::vector<int>& to) {
  std::vector<int> best(20), at(21), other(20);
  [[parallel]] for (int e = 0; e < n; ++e) {
    if (x[e] < best[from[e]]) best[from[e]] = x[e], at[from[e]] = e;
    if (x[e] > best[to[e]]) best[to[e]] = x[e], at[to[e]] = e;
  }
  show("directions", best, at);
  best.assign(20, 99);
  [[parallel]] for (int e = 0; e < n; ++e) {
    if (x[e] < best[from[e]]) best[from[e]] = x[e], at[from[e]] = e;
    if (x[e] < best[to[e]]) best[to[e]] = x[e], at[to[e] + 1] = e;
  }
  show("places", best, at);
  best.assign(20, 99);
  [[parallel]] for (int e = 0; e < n; ++e) {
    if (x[e] < best[from[e]]) best[from[e]] = x[e], at[from[e]] = e;
    if (x[e] < best[to[e]]) best[to[e]] = x[e], other[to[e]] = e;
  }
  show("followers", best, at, other);
  best.assign(20, 99);
  bool by_first = false, by_second = false;
  [[parallel]] for (int e = 0; e < n; ++e) {
    if (x[e] < best[from[e]]) best[from[e]] = x[e], at[from[e]] = e, by_first = true;
    if (x[e] + 200 * std::min(e, 1) < best[to[e]])
      best[to[e]] = x[e] + 200 * std::min(e, 1), at[to[e]] = e, by_second = true;
  }
  show("flags", best, at, by_first, by_second);
}

/// Only candidates that the serial loop passes over have a bad index or divisor.
int label_of_least(const int* x, const int* y, const int* id, const int* names) {
  int best = 99, label = 0;
  [[parallel]] for (int i = 0; i < n; ++i) {
    if (x[i] < best) best = x[i], label = names[id[i]];
    if (y[i] < best) best = y[i], label = -names[id[i] + 1];
    if (x[i] + 9 < best) best = x[i] + 9, label = 5;
  }
  return label;
}

void lesser_candidates() {
  std::vector<int> x(n, 50), y(n, 60), id(n, 2000000000), names{7, 8, 9}, divisor(n), bin(n);
  x[0] = 9, id[0] = 0, divisor[0] = 2;
  show("the first place", label_of_least(x.data(), y.data(), id.data(), names.data()));
  y[n - 1] = 1, id[n - 1] = 1;
  show("the second place", label_of_least(x.data(), y.data(), id.data(), names.data()));

  id[n - 1] = 2000000000;
  std::vector<int> best(2, 99), at(2);
  [[parallel]] for (int i = 0; i < n; ++i) {
    if (x[i] < best[bin[i]]) best[bin[i]] = x[i], at[bin[i]] = (100 / divisor[i]) + names[id[i]];
    if (y[i] < best[bin[n - 1 - i]]) best[bin[n - 1 - i]] = y[i], at[bin[n - 1 - i]] = i;
  }
  show("the winning iteration's other candidate", best, at);
}

/// Each iteration meets the next.
void flags_that_differ() {
  std::vector<int> from(n), to(n), side(n + 1), count(n + 1), pairs(2 * n + 4, 99);
  for (int e = 0; e < n; ++e) from[e] = e, to[e] = e + 1;
  [[parallel]] for (int e = 0; e < n; ++e) {
    if (side[from[e]] == 0) side[from[e]] = 1;
    if (side[to[e]] == 0) side[to[e]] = 2;
  }
  [[parallel]] for (int e = 0; e < n; ++e) {
    if (count[from[e]] == 0) count[from[e]] = 1;
    count[to[e]] += 2;
  }
  std::vector<int> first(n + 1, 99), second(n + 1, 99), at(n + 1);
  [[parallel]] for (int e = 0; e < n; ++e) {
    if (e % 7 < first[from[e]]) first[from[e]] = e % 7, at[from[e]] = e;
    if (e % 5 < second[to[e]]) second[to[e]] = e % 5, at[to[e]] = -e;
  }
  show("only the followers meet", first, second, at);
  for (int e = 0; e < n; ++e) to[e] = 2 * e + 3;
  [[parallel]] for (int e = 0; e < n; ++e) {
    const int u = from[e], v = to[e];
    if (e % 7 < pairs[v]) pairs[v] = e % 7;
    if (e % 5 < pairs[2 * u]) pairs[2 * u] = e % 5, pairs[2 * u + 1] = e % 11;
  }
  show("flags that differ", side, count, pairs);

  std::vector<int> done(n), claimed(n + 1);
  for (int e = 0; e < n; ++e) to[e] = e % 2 != 0 ? 2000000000 : e;
  [[parallel]] for (int e = 0; e < n; ++e) {
    if (to[e] >= n) done[e] = 1;
    if (done[e] == 0 && claimed[from[to[e]]] == 0) claimed[from[to[e]]] = e;
  }
  show("an index that only a store makes safe", claimed);
}

int main() {
  std::vector<int> x(n), y(n), from(n), to(n);
  for (int i = 0; i < n; ++i)
    x[i] = (i * 37 % 101) - 50, y[i] = (i * 53 % 103) - 52, from[i] = i * 7919 % 16, to[i] = (i * i / 3 + 5) % 17;
  x[0] = 7;
  searches(x, y);
  tests_that_may_fail(x, y);
  edges(x, from, to);
  unlike_updates(x, from, to);
  lesser_candidates();
  flags_that_differ();
}
