// Dependences that no analysis proves. The run-time test finds each, and the loop runs in order.
// SERIAL-LAUNCHES: 17
// WARNS: runs in order on the host: its iterations depend on each other through 's'
// AGAIN: PCC_CHECK=1
#include "case.hpp"
#include <atomic>
#include <cassert>
#include <cstdint>
#include <vector>

constexpr int n = 20000;

void guarded_recurrences() {
  std::vector<long> x(n, 1), s(n), t(n), run(n), fill(n);
  [[parallel]] for (int i = 1; i < n; ++i) {
    assert(x[i] >= 0);
    s[i] = s[i - 1] / 2 + x[i] * i;
  }
  [[parallel]] for (int i = 1; i < n; ++i) {
    if (x[i] > 0) t[i] = t[i - 1] + 1;
    else t[i] = 1 - t[i - 1];
  }
  [[parallel]] for (int i = 1; i < n; ++i)
    run[i] = x[i] ? (run[i - 1] + 1) % 1000 : 0;
  fill[0] = 7;
  [[parallel]] for (int i = 1; i < n; ++i)
    if (fill[i] == 0) fill[i] = 9 - fill[i - 1];
  show("guarded", s[n - 1], t[n - 1], run[n - 1], fill[n - 1]);
}

void indices(const std::vector<int>& key) {
  std::vector<int> parent(n), depth(n), next(n), formula(n, 1);
  for (int i = 0; i < n; ++i) parent[i] = next[i] = i > 0 ? i - 1 : 0;
  [[parallel]] for (int i = 1; i < n; ++i)
    depth[i] = depth[parent[i]] + 1;
  [[parallel]] for (int i = 0; i < n; ++i)
    next[i] = next[next[i]];
  [[parallel]] for (int i = 0; i < n; ++i)
    formula[i / 7 * 5 + (i ^ 1) % 7] = formula[i / 7 * 5 + (i ^ 1) % 7] / 2 + i;
  show("indices", depth[n - 1], next[n - 1], formula);

  // Without the iterations before it, each would index far outside the array, or divide by zero.
  std::vector<int> place(n + 1, 1 << 30), width(n + 1), out(n);
  place[0] = 0, width[0] = 1;
  [[parallel]] for (int i = 0; i < n; ++i)
    if (key[i] >= 0) out[key[place[i]] / width[i]] = i, place[i + 1] = i, width[i + 1] = 1;
  show("indices from earlier iterations", out);

  // The second address comes from what the iteration itself has stored.
  std::vector<int> own(2 * n), shared(n);
  [[parallel]] for (int i = 0; i < n; ++i) {
    own[2 * i + key[i] % 2] = i / 2;
    shared[own[2 * i] + own[2 * i + 1]] = shared[own[2 * i] + own[2 * i + 1]] / 2 + i;
  }
  show("own stores", shared);
}

void bits(const std::vector<int>& key) {
  std::vector<bool> b(n);
  b[0] = true;
  [[parallel]] for (int i = 1; i < n; ++i)
    b[i] = b[i - 1];
  std::vector<std::uint64_t> words(100);
  [[parallel]] for (int i = 0; i < n; ++i) {
    if (i % 3) words[key[i] / 64] |= 1ULL << key[i] % 64;
    else words[key[i] / 64] &= ~(1ULL << key[i] % 64);
  }
  // This mask clears the upper half of its word too.
  std::vector<std::uint64_t> halves(n / 2, ~0ULL);
  [[parallel]] for (int i = 0; i < n; ++i) {
    if (i % 2) halves[i / 2 ^ 1] &= ~(1U << key[i] % 32);
    else halves[i / 2 ^ 1] |= 1ULL << (32 + key[i] % 32);
  }
  show("bits", int(b[n - 1]), words, halves);
}

void flags(const std::vector<int>& key) {
  std::vector<int> seen(n), first(n), queue(n), level(n, -1);
  [[parallel]] for (int i = 0; i < n; ++i)
    if (!seen[key[i]]) seen[key[i]] = 1, first[key[i] + i % 2] = 1;
  int length = 0;
  [[parallel]] for (int i = 0; i < n; ++i)
    if (key[i] % 3 == 0) queue[std::atomic_ref(length)++] = i;
  // What it stores is what others look for.
  const int sought = level[0] = key[1] % 5;
  [[parallel]] for (int i = 0; i < n - 1; ++i)
    if (level[i] == sought)
      if (level[i + 1] < 0) level[i + 1] = sought;
  show("flags", first, queue, level[n - 1]);
}

void selections(const std::vector<int>& key) {
  // The first candidates of different bins store to one element.
  std::vector<int> seen(n), owner(n), best(16), at(16), x = key;
  [[parallel]] for (int i = 0; i < n; ++i)
    if (!seen[key[i]]) seen[key[i]] = 1, owner[key[i] / 2] = i;
  // Only a candidate that did not seem to be the best is changed.
  x[n - 1] = 0;
  [[parallel]] for (int i = 0; i < n; ++i) {
    if (x[i] > best[key[i] % 16]) best[key[i] % 16] = x[i], at[key[i] % 16] = i;
    if (key[i] >= 0 && i == 5) x[n - 1 - key[i] % 1] = 9999;
  }
  show("bins", owner, best, at);
}

/// After the first hit, the indices lead far outside the table.
bool has_hit(const int* table, const std::vector<int>& index) {
  bool found = false;
  [[parallel]] for (std::size_t i = 0; i < index.size(); ++i)
    found = found || table[index[i]] == 5;
  return found;
}

void wrapped_index(const std::vector<int>& key, unsigned back) {
  std::vector<int> out(100);
  [[parallel]] for (unsigned i = 0; i < 100; ++i)
    if (key[i] >= 0) out[i] = key[i - back];
  show("an index that wraps", out);
}

int main() {
  std::vector<int> key(n);
  unsigned state = 1;
  for (int& k : key) k = int(((state = state * 1664525 + 1013904223) >> 8) % 6400);
  guarded_recurrences();
  indices(key);
  bits(key);
  flags(key);
  selections(key);
  std::vector<int> index(n, 2000000000), large(n, 5), small(4, 5);
  index[0] = 1;
  show("look-ups", has_hit(large.data(), index), has_hit(small.data(), index));
  wrapped_index(key, -7U * unsigned(index[0]));
}
