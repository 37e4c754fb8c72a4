// Loops whose step may be negative, or whose counter or test wraps around.
// SERIAL-LAUNCHES: 7
// WARNS: a counter on line 14 wraps around, or moves away from its limit
#include "case.hpp"
#include <climits>
#include <cstdint>
#include <vector>

namespace {

int marked_from(int first, int step) {
  std::vector<int> a(1000);
  int set = 0;
  [[parallel]] for (int i = first; i < a.size(); i += step)
    a[i] = 1;
  for (const int each : a) set += each;
  return set;
}

template <class Counter, class Limit> void walk(Counter first, Limit limit, Counter step) {
  Counter i;
  std::uint64_t sum = 0;
  [[parallel]] for (i = first; i < limit; i += step)
    sum += i;
  show("walk", i, sum);
}

void until_equal(unsigned first, std::size_t limit) {
  long count = 0;
  [[parallel]] for (unsigned i = first; i != limit; i += 2)
    ++count;
  show("until equal", count);
}

void rays(unsigned width, int dy) {
  int cells[2], rows[2];
  [[parallel]] for (int ray = 0; ray < 2; ++ray) {
    const int dx = ray != 0 ? 1 : -1;
    cells[ray] = rows[ray] = 0;
    for (unsigned x = 10; x < width; x += dx) ++cells[ray];
    for (unsigned y = 20 + ray; y < width; y += dy) ++rows[ray];
  }
  show("rays", cells, rows);
}

void far_out(std::uint64_t base) {
  const long low[2] = {LONG_MAX, 3}, high[2] = {LONG_MIN, 5};
  std::vector<long> from(low, low + 2), to(high, high + 2), found(2), spans(2);
  [[parallel]] for (int i = 0; i < 2; ++i) {
    for (std::uint64_t x = base + i; x < base + 100; ++x)
      if (x % 37 == 0) {
        found[i] = long(x - base);
        break;
      }
    for (long k = from[i]; k <= to[i]; ++k) ++spans[i];
  }
  show("far out", found, spans);
}

} // namespace

int main() {
  show("steps", marked_from(999, -1), marked_from(0, 3));
  walk<unsigned, unsigned>(5, 1000, 7);
  walk<unsigned, unsigned>(UINT_MAX - 9, UINT_MAX - 1, (1U << 30) - 1);
  walk<std::uint8_t, int>(0, 200, 100);
  walk<std::uint8_t, int>(0, 250, 100);
  walk<std::uint64_t, std::uint64_t>(0, 15ULL << 60, 1ULL << 60);
  walk<long, long>(LONG_MAX, LONG_MIN, 1);
  until_equal(2, 10);
  until_equal(UINT_MAX - 5, 10);
  rays(64, 2);
  rays(64, -3);
  rays(64, -1);
  far_out(10'000'000'000'000'000'000ULL);
}
