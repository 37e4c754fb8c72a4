// What runs ahead of a loop must not act on values that earlier iterations would have replaced.
// SERIAL-LAUNCHES: 7
// WARNS: runs in order on the host
#include "case.hpp"
#include <climits>
#include <numeric>
#include <vector>

constexpr int n = 200000;

void flag_with_other_stores() {
  std::vector<int> key(n), out(10);
  std::vector<char> seen(10);
  for (int i = 0; i < n; ++i) key[i] = i % 10;
  [[parallel]] for (int i = 0; i < n; ++i) {
    if (!seen[key[i]]) seen[key[i]] = 1, out[key[i]] = 5;
    if (i == 1003) out[key[i]] = 6;
  }
  show("a flag", out);
}

void long_inner_loop(const std::vector<int>& next) {
  std::vector<long> length(n + 1, LONG_MAX / 2);
  std::vector<int> out(n);
  length[0] = 2;
  [[parallel]] for (int i = 0; i < n; ++i) {
    unsigned hash = i;
    for (long j = 0; j < length[i]; ++j) hash = hash * hash + j;
    out[hash % n] = i;
    length[next[i]] = 2;
  }
  show("a count", out[1]);
}

void cut_cycles(int* link, const int* next, const int* table, int* out) {
  [[parallel]] for (int i = 0; i < n; ++i) {
    int place = i;
    while (link[place] != 0) place = link[place];
    out[i] = table[place];
    link[next[i]] = 0;
  }
}

struct node {
  int value;
  node* link;
  bool is_linked;
};

void null_pointers(const std::vector<int>& next) {
  std::vector<node> nodes(n + 1, node{1, nullptr, true});
  std::vector<int> out(n);
  nodes[0].is_linked = false;
  [[parallel]] for (int i = 0; i < n; ++i) {
    if (nodes[i].is_linked) out[i] = nodes[i].link->value;
    nodes[next[i]].is_linked = false;
  }
  show("a guard", out[5]);

  std::vector<const int*> pointers(n + 1);
  pointers[0] = &next[6];
  [[parallel]] for (int i = 0; i < n; ++i) {
    out[i] = *pointers[i];
    pointers[next[i]] = pointers[i];
  }
  show("a pointer", out[n - 1]);
}

void look_up_twice(const int* index, int* written, const int* inner, const int* table, int* out) {
  [[parallel]] for (int i = 0; i < n; ++i) {
    out[i] = table[inner[index[i]]];
    written[i] = i % 7;
  }
}

void pass_on(const int* const* from, const int** to, int* out) {
  [[parallel]] for (int i = 0; i < n; ++i) {
    out[i] = *from[i];
    to[i] = from[i];
  }
}

/// These stay parallel. Only `last` has marks, since the other arrays need no test.
void beside_a_scatter(int count) {
  std::vector<int> key(n), last(77), wrapped(300000), best(9), best_at(9);
  for (int i = 0; i < n; ++i) key[i] = int(i * 7919L % 50021);
  [[parallel]] for (int i = 0; i < count; ++i) {
    last[key[i] % 77] = i;
    if (key[i] > 0) wrapped[i % 300000] = i;
  }
  [[parallel]] for (int i = 0; i < count; ++i) {
    last[key[i] % 77] = -i;
    const int bin = key[i] % 9;
    if (key[i] > best[bin]) best[bin] = key[i], best_at[bin] = i;
  }
  show("beside a scatter", last, wrapped[5], best, best_at);
}

int main() {
  std::vector<int> next(n), link(n + 1), out(n);
  std::iota(next.begin(), next.end(), 1);
  flag_with_other_stores();
  beside_a_scatter(n);
  long_inner_loop(next);
  null_pointers(next);

  std::iota(link.begin(), link.end(), 0);
  const std::vector<int> fours(n + 1, 4);
  cut_cycles(link.data(), next.data(), fours.data(), out.data());
  show("cycles", out[5]);

  std::vector<int> index(n + 1, 2000000000), inner(9, 1), table(9, 5);
  index[0] = 0;
  look_up_twice(index.data(), index.data() + 1, inner.data(), table.data(), out.data());
  show("indices under two names", out[n - 1]);

  std::vector<const int*> pointers(n + 1);
  pointers[0] = &next[8];
  pass_on(pointers.data(), pointers.data() + 1, out.data());
  show("pointers under two names", out[n - 1]);
}
