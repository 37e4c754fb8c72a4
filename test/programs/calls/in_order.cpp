// What a kernel turns out to lack makes the loop run in order, with none of the launch's effects left.
// SERIAL-LAUNCHES: 8
// WARNS: in_order.cpp:\d+: this loop runs in order on the host: it uses an object of a class that its kernel does not
// WARNS: it calls a function that its kernel does not have
// WARNS: its recursion is too deep
// WARNS: an iteration allocates more than the arena
// WARNS: frees memory that it has not allocated
// WARNS: a pointer that it loads leads into data that it writes
#include "case.hpp"

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

struct source {
  virtual ~source() = default;
  virtual int next() { return ++count; }
  int count = 0;
};
struct random_source : source {
  int next() override { return std::rand() % 100; }
};

struct cell {
  const cell* parent;
  long value;
};
long total(const cell* at) { return at ? at->value + total(at->parent) % 1000 : 0; }

int main() {
  const int n = 64;
  std::vector<long> out(n, 1);
  std::vector<std::unique_ptr<source>> sources;
  for (int i = 0; i < n; ++i) sources.emplace_back(i == 40 ? new random_source : new source);
  [[parallel]] for (int i = 0; i < n; ++i)
    out[i] += sources[i]->next();
  show("a class that no device can run", out, sources[0]->count);

  for (const int which : {0, 40}) {
    const std::vector<std::function<long(long)>> all{[](long x) { return 3 * x; }, nullptr};
    const std::function<long(long)>& f = all[which / 40];
    try {
      [[parallel]] for (int i = 0; i < n; ++i)
        out[i] = f(out[i]);
    } catch (const std::bad_function_call&) {
      show("an empty function", out);
    }
  }

  std::vector<cell> chain(100'000);
  for (std::size_t k = 0; k < chain.size(); ++k) chain[k] = {k > 0 ? &chain[k - 1] : nullptr, long(k)};
  const auto depth = [](const auto& self, long rest) -> long {
    return rest == 0 ? 0 : self(self, rest - 1) % 999 + rest;
  };
  [[parallel]] for (int i = 0; i < n; ++i)
    out[i] += depth(depth, i == 50 ? 100'000 : i);
  show("deep", out);

  [[parallel]] for (int i = 0; i < n; ++i) {
    out[i] += 1;
    const std::vector<char> scratch(i == 30 ? 2 << 20 : 1, 5);
    out[i] += scratch.back();
  }
  show("large", out);

  std::vector<void*> blocks(n);
  for (void*& each : blocks) each = std::malloc(8);
  [[parallel]] for (int i = 0; i < n; ++i)
    out[i] += 1, std::free(blocks[i]);
  show("not its own", out);

  [[parallel]] for (int i = 1; i < n; ++i)
    chain[i].value = total(chain[i].parent);
  show("dependent", chain[n - 1].value);

  // Nothing in the kernel reads `out`.
  struct peeking final : source {
    const long* ahead = nullptr;
    int next() override { return int(*ahead % 1000) + std::rand() % 1; }
  };
  auto spy = std::make_unique<peeking>();
  spy->ahead = &out[n - 1];
  sources[40] = std::make_unique<source>(), sources[n - 1] = std::move(spy);
  std::reverse(sources.begin(), sources.end());
  std::vector<long> seen(n);
  [[parallel]] for (int i = 0; i < n; ++i) {
    out[i] = -i;
    seen[i] = sources[i]->next();
  }
  show("a target that reads the results", seen);

  std::vector<std::shared_ptr<int>> owners(n);
  const auto shared = std::make_shared<int>(1);
  [[parallel]] for (int i = 0; i < n; ++i)
    owners[i] = shared;
  show("owners", shared.use_count());
}
