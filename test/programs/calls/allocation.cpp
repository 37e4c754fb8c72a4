// What an iteration allocates comes from an arena in its thread, which grows as the loop needs.
#include "case.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

struct item {
  int value;
  std::unique_ptr<item> next;
};

struct filter {
  virtual ~filter() = default;
  virtual int apply(int x) const { return x; }
};
struct scaling : filter {
  explicit scaling(int by) : factors(3, by) {}
  int apply(int x) const override { return x * factors[x % 3]; }
  std::vector<int> factors;
};

int main(int argc, char**) {
  const int n = 120, window = 4 + argc;
  std::vector<double> in(n), out(n);
  for (int i = 0; i < n; ++i) in[i] = i * 37 % 101;

  [[parallel]] for (int i = 0; i < n; ++i) {
    std::vector<double> near(window);
    for (int k = 0; k < window; ++k) near[k] = in[(i + k) % n];
    std::sort(near.begin(), near.end());
    out[i] += near[window / 2];
    std::vector<long> many;
    for (int k = 0; k < 4 * i; ++k) many.push_back(k);
    for (const long each : many) out[i] += each;
  }
  show("vectors", out);

  [[parallel]] for (int i = 0; i < n; ++i) {
    std::string text = "#";
    for (int k = 0; k < i % 40; ++k) text += char('a' + k % 7);
    out[i] = double(text.size()) + text.back();
  }
  show("strings", out);

  [[parallel]] for (int i = 0; i < n; ++i) {
    // Together these are far more than an arena holds.
    for (int round = 0; round < 2000; ++round) {
      int* counts = static_cast<int*>(std::calloc(2, sizeof(int)));
      counts[round % 2] = i;
      int* const grown = static_cast<int*>(std::realloc(counts, 4000));
      const short* const first = new short[1 + i % 3]{7};
      out[i] += grown[0] + first[i % 3];
      std::free(grown);
      delete[] first;
    }
    const std::unique_ptr<filter> picked(i % 2 == 0 ? new filter : new scaling(i));
    std::unique_ptr<item> list;
    for (int k = 0; k < i % 5; ++k) list = std::make_unique<item>(item{picked->apply(k), std::move(list)});
    for (const item* each = list.get(); each; each = each->next.get()) out[i] = 2 * out[i] + each->value;
  }
  show("new and malloc", out);
}
