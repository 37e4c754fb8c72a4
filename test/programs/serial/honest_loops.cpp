// Loops that cannot be proved independent, but are, stay parallel. So does a scatter whose indices repeat.
// AGAIN: PCC_CHECK=1
#include "case.hpp"
#include <algorithm>
#include <vector>

constexpr int n = 1 << 14;

void irregular(const std::vector<int>& order) {
  std::vector<long> x(n), y(n);
  std::vector<int> colour(n);
  for (int i = 0; i < n; ++i) x[i] = i % 19, colour[i] = i % 2;
  for (int half = 1; half < n; half *= 2) {
    [[parallel]] for (int k = 0; k < n / 2; ++k) {
      const int low = k / half * 2 * half + k % half, high = low + half;
      const long a = x[low], b = x[high];
      x[low] = a + b, x[high] = a - b;
    }
  }
  [[parallel]] for (int i = 0; i < n; ++i)
    y[order[i]] = x[i];
  for (int turn = 0; turn < 4; ++turn) {
    [[parallel]] for (int i = 1; i < n - 1; ++i)
      if (colour[i] == turn % 2) y[i] = (y[i - 1] + y[i + 1]) / 2 + i;
  }
  [[parallel]] for (int i = 1; i < n; ++i)
    if (colour[i]) x[i] = x[i - 1] + 1;
  // Many read each element, and none writes one.
  [[parallel]] for (int i = 0; i < n; ++i)
    if (colour[order[i] / 4] > 1) colour[order[i] / 4] = i;
  show("irregular", x, y, colour);
}

void own_stores(std::vector<int> values) {
  std::vector<int> starts{0};
  while (starts.back() < n) starts.push_back(std::min(n, starts.back() + int(starts.size() % 9)));
  [[parallel]] for (std::size_t row = 0; row < starts.size() - 1; ++row)
    for (int k = starts[row] + 1; k < starts[row + 1]; ++k)
      for (int j = k; j > starts[row] && values[j] < values[j - 1]; --j) std::swap(values[j], values[j - 1]);
  show("sorted rows", values);
}

void repeated_stores(const std::vector<int>& order) {
  struct record {
    double weight;
    int source;
  };
  std::vector<int> key = order, last(n);
  std::vector<record> records(n);
  for (int round = 0; round < 4; ++round) {
    [[parallel]] for (int i = 0; i < n; ++i) {
      last[key[i]] = i + round;
      if (i % 3 != 0) records[key[i] / (1 + round)] = {i * 0.5, i};
    }
    long sum = 0;
    for (int i = 0; i < n; ++i) sum += (records[i].source + long(records[i].weight)) * (i % 7);
    show("last store", last, sum);
    // The verdict on the indices of the first rounds must not outlive them.
    if (round > 0)
      for (int& k : key) k = k * 3 / 7;
  }
}

void bits(const std::vector<int>& order) {
#pragma pack(push, 1)
  struct packed {
    char c;
    double d;
    short s : 9;
    int k : 20;
    long wide : 63;
  };
#pragma pack(pop)
  std::vector<bool> a(n);
  std::vector<packed> v(1000);
  [[parallel]] for (int i = 0; i < n; ++i)
    a[i] = i % 3 == 0;
  [[parallel]] for (int i = 0; i < n; ++i)
    a[order[i]] = a[order[i]] != (i % 5 == 0);
  [[parallel]] for (int i = 0; i < 1000; ++i) {
    v[i].c = char(i), v[i].d = i, v[i].s = short(i), v[i].k = -i;
    v[i].wide = v[i].k * 1000000000007L + v[i].s;
  }
  show("bits", a, v[5].k + 0, v[999].s + 0, v[999].wide + 0, v[999].c);
}

void breadth_first(const std::vector<int>& order) {
  std::vector<int> level(n, -1);
  level[1] = 0;
  for (int depth = 0; depth < 6; ++depth) {
    [[parallel]] for (int v = 0; v < n; ++v)
      if (level[v] == depth)
        for (int k = 0; k < 5; ++k)
          if (const int u = order[(v + k) % n]; level[u] < 0) level[u] = depth + 1;
  }
  show("levels", level);
}

void scratch_between_launches(int count) {
  std::vector<int> out(count), scratch(8);
  for (int used = 8; used >= 4; used -= 4) {
    [[parallel]] for (int i = 0; i < count; ++i) {
      for (int k = 0; k < used; ++k) scratch[k] = i + 1;
      int sum = 0;
      for (int k = 0; k < 8; ++k) sum += scratch[k];
      out[i] = sum;
    }
  }
  show("scratch", out[0]);
}

int main(int count, char**) {
  std::vector<int> order(n);
  for (int i = 0; i < n; ++i) order[i] = i * 77 % n;
  irregular(order);
  own_stores(order);
  repeated_stores(order);
  bits(order);
  breadth_first(order);
  scratch_between_launches(1000 * count);
}
