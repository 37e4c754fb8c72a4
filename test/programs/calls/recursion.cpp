// Recursion has a stack in each thread, which grows as the loop needs.
#include "case.hpp"

#include <memory>
#include <vector>

struct node {
  int left, right;
  double mass;
};
double weigh(const std::vector<node>& tree, int at) {
  return at < 0 ? 0 : tree[at].mass + weigh(tree, tree[at].left) + 0.5 * weigh(tree, tree[at].right);
}

struct tally {
  long steps;
  short odd;
};
tally descend(long x);
tally climb(long x) {
  const tally rest = descend(3 * x + 1);
  return {rest.steps + 1, short(rest.odd + 1)};
}
tally descend(long x) {
  if (x == 1) return {};
  if (x % 2 == 1) return climb(x);
  const tally rest = descend(x / 2);
  return {rest.steps + 1, rest.odd};
}

/// Each call has an array that the calls below it write.
void count_subsets(int from, int rest, int* found) {
  int below[2] = {rest == 0 ? 1 : 0, 0};
  for (int next = from; next <= rest; ++next) count_subsets(next + 1, rest - next, &below[next % 2]);
  *found += below[0] + below[1];
}

struct term {
  virtual ~term() = default;
  virtual double at(double x) const = 0;
};
using formula = std::shared_ptr<term>;
struct unknown : term {
  double at(double x) const override { return x; }
};
struct sum : term {
  std::vector<formula> parts;
  double at(double x) const override {
    double total = 1;
    for (const formula part : parts) total += part->at(x);
    return total;
  }
};
struct halved : term {
  formula inner;
  double at(double x) const override { return x * x + 0.25 < 100 ? inner->at(x / 2) : -inner->at(x - 1); }
};

formula grow(int depth) {
  if (depth == 0) return std::make_shared<unknown>();
  auto half = std::make_shared<halved>();
  half->inner = grow(depth - 1);
  auto all = std::make_shared<sum>();
  all->parts = {half, grow(depth / 2)};
  return all;
}

int main() {
  const int n = 255;
  std::vector<node> tree(n);
  for (int i = 0; i < n; ++i) tree[i] = {2 * i + 1 < n ? 2 * i + 1 : -1, 2 * i + 2 < n ? 2 * i + 2 : -1, double(i % 9)};
  std::vector<double> out(n);
  long steps = 0;
  // The stack overflows after some iterations have added to `out`.
  [[parallel]] for (int i = 0; i < n; ++i) {
    out[i] += weigh(tree, i);
    const tally path = descend(i + 1);
    steps += path.steps * path.odd;
  }
  show("trees and mutual recursion", out, steps);

  [[parallel]] for (int y = 0; y < 15; ++y)
    for (int x = 0; x < 17; ++x) {
      int found = 0;
      count_subsets(1 + x % 3, y, &found);
      out[y * 17 + x] = found;
    }
  show("objects in frames", out);

  const formula whole = grow(5);
  for (int round = 0; round < 3; ++round) {
    [[parallel]] for (int i = 0; i < n; ++i)
      out[i] += whole->at(i);
    static_cast<sum&>(*whole).parts.push_back(grow(round));
  }
  show("a structure that changes", out, whole.use_count());
}
