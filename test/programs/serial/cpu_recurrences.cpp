// In a "cpu" body, iterations that depend on each other run in order, however that is spelt.
// DEVICES: cpu
// ENV: OMP_NUM_THREADS=4
// SERIAL-LAUNCHES: 7
#include "Inputs/lag.hpp"
#include "case.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <list>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

using numbers = std::vector<long>;

struct matrix {
  numbers cells = numbers(2 * n);
  long& operator()(int row, int column) { return cells[row * 2 + column]; }
};
long before(const numbers& v, int i) { return v[i - 1]; }
long& pick(numbers& v, int i, int depth) { return depth == 0 ? v[i] : pick(v, i - 1, depth - 1); }
void step_back(int& i) { --i; }
struct cursor {
  long* at;
  int offset = -1;
  long get() const { return at[offset]; }
};
struct base {
  long* target;
  explicit base(long* p) : target(p) {}
};
struct derived : base {
  using base::base;
  ~derived() { *target += target[-1]; }
};
struct add_previous {
  long* target;
  add_previous(const add_previous& other) : target(other.target) { *target += target[-1]; }
  explicit add_previous(long* p) : target(p) {}
};

union address {
  long* pointer;
  std::size_t bits;
};

#define PROBE(...)                                                                                                     \
  {                                                                                                                    \
    numbers a(2 * n + 2, 1);                                                                                           \
    [[parallel("cpu")]] for (int i = 1; i < n; ++i) {                                                                  \
      const long x = lag(i);                                                                                           \
      __VA_ARGS__;                                                                                                     \
    }                                                                                                                  \
    show(#__VA_ARGS__, a);                                                                                             \
  }

void spellings() {
  PROBE(a[i] = a[i - 1] + x)
  PROBE(a.at(i) = a.at(i - 1) + x)
  PROBE(a[i] = before(a, i) + x)
  PROBE(a[i] = pick(a, i, 1) + x)
  PROBE(*(a.begin() + i) = *std::prev(a.begin() + i) + x)
  PROBE(auto it = a.begin(); std::advance(it, i); long& mine = *it--; mine = *it + x)
  PROBE(a.rbegin()[i] = a.rbegin()[i - 1] + x)
  PROBE(long* p = &a[i]; *p = p[-1] + x)
  PROBE(const long& left = i > 0 ? a[i - 1] : a[i]; a[i] = left + x)
  PROBE(a[i] = std::max(a[i], a[i - 1]) + x)
  PROBE(a[i] = std::accumulate(a.begin(), a.begin() + i, x) % 1001)
  PROBE(std::swap(a[i], a[i - 1]); a[i] += x)
  PROBE(a[i] = std::exchange(a[i + 1], x))
  PROBE(std::memcpy(&a[i], &a[i - 1], sizeof(long)); a[i] += x)
  PROBE(std::fill(a.begin() + 2 * i, a.begin() + 2 * i + 3, x))
  PROBE(const long three[] = {x, x, x}; std::copy(three, three + 3, &a[2 * i]))
  PROBE(const auto row = std::span(a).subspan(i, 2); row[1] = row[0] + x)
  PROBE(for (long& each : std::span(&a[i], 2)) each = each * 2 + x)
  PROBE(const auto previous = [&] { return a[i - 1]; }; a[i] = previous() + x)
  PROBE(const std::function<long(int)> get = [&](long k) { return a[k]; }; a[i] = get(i - 1) + x)
  PROBE(a[i] = cursor{&a[i]}.get() + x)
  PROBE(a[i] += x; const derived adds(&a[i]))
  PROBE(a[i] += x; std::vector<add_previous> all; const add_previous one(&a[i]); all.push_back(one))
  PROBE(std::tie(a[i], a[i + 1]) = std::tuple(a[i] + x, a[i]))
  PROBE(const auto [p, q] = std::pair(&a[i], &a[i - 1]); *p = *q + x)
  PROBE(const std::vector<long*> both{&a[i], &a[i - 1]}; *both[0] = *both[1] + x)
  PROBE(const auto held = std::make_unique<cursor>(cursor{&a[i]}); a[i] = held->get() + x)
  PROBE(std::optional<std::reference_wrapper<long>> left; left = a[i - 1]; a[i] = left->get() + x)
  PROBE(const auto address = reinterpret_cast<std::size_t>(&a[i]); a[i] = *reinterpret_cast<long*>(address - 8) + x)
  PROBE(address left{&a[i]}; left.bits -= sizeof(long); a[i] = *left.pointer + x)
  PROBE(std::vector<std::function<void()>> tasks{[&] { a[i] = a[i - 1] + x; }}; tasks[0]())
  PROBE(a[i] = reinterpret_cast<unsigned char*>(&a[i])[-8] + x)
}

void indices() {
  PROBE(int k = i; step_back(k); a[i] = a[k] + x)
  PROBE(int k = i; int* p = &k; *p -= 1; a[i] = a[k] + x)
  PROBE(int k = i; [&] { --k; }(); a[i] = a[k] + x)
  PROBE(int k = i; for (int round = 0; round < 2; ++round) a[k] += a[k] + x, k = i - 1)
  PROBE(int k = i; const int zero = 0; std::memcpy(&k, &zero, sizeof k); a[k] = a[k] * 2 + x)
  PROBE(std::array<int, 2> k{i, i - 1}; a[k[0]] = a[k[1]] + x)
  PROBE(a[i / 2] = x)
  PROBE(a[(i * 0x40000000U) >> 30] = x)
  PROBE(a[static_cast<unsigned char>(i * 128) / 128] = x)
  PROBE(a[i - i] = x)
  PROBE(a[2 * i] = a[i] + x)
  PROBE(a[n - i] = a[i] + x)
  PROBE(for (int j = 0; j <= 2; ++j) a[2 * i + j] = x)
  PROBE(for (int j = 0; j < 2; ++j) a[2 * i + (j == 1 ? ++j : j)] = x)
  PROBE(int j; for (j = 0; j < 2; ++j) a[2 * i + j] += x; a[2 * i + j] = x)
  PROBE(for (int j = 0, k = 0; j < 2; ++j, k += 2) a[2 * i + k] = x)
  PROBE(for (int j = 2; j >= 0; --j) a[2 * i + j] = x)
  PROBE(for (int j = 0; j < std::min(i, 3); ++j) a[2 * i + j] = x)
  unsigned back = -1;
  PROBE(a[i] = a[i + back] + x)
  PROBE(a[0] = 1 - a[0]; a[i + a[0]] = x)
}

void headers() {
  matrix m;
  [[parallel("cpu")]] for (int i = 1; i < n; ++i)
    m(i, 0) = lag(i) + m(i - 1, 0);
  show("operator()", m.cells);

  numbers a(n + 1, 1);
  [[parallel("cpu")]] for (long& each : a) {
    const long x = lag(&each - a.data());
    each += a[1] + x;
  }
  [[parallel("cpu")]] for (long* p = a.data() + 1, *previous = a.data(); p != a.data() + n; previous = p++) {
    const long x = lag(p - a.data());
    *p = *previous + x;
  }
  [[parallel("cpu")]] for (int i = 1, j = 0; i < n; ++i, ++j) {
    const long x = lag(i);
    a[i] += a[j] + x;
  }
  show("counters", a);

  std::list<long> chain(n);
  std::iota(chain.begin(), chain.end(), 0);
  [[parallel("cpu")]] for (auto it = std::next(chain.begin()); it != chain.end(); ++it) {
    const long x = lag(*it);
    *it = *std::prev(it) + x;
  }
  show("list", chain);
}

int main() {
  spellings();
  indices();
  headers();
}
