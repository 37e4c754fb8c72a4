// The radix sort and the merge sort of --stdpar, at sizes around their tiles.
// FLAGS: --stdpar -D_GLIBCXX_USE_TBB_PAR_BACKEND=0
#include "case.hpp"

#include <algorithm>
#include <cstdint>
#include <execution>
#include <span>
#include <vector>

struct record {
  short key, tag;
  int place, spare;
};

template <class T, class Make, class Less> void sort_some(const char* label, Make make, Less less) {
  for (const int count : {0, 1, 30, 1792, 4865, 20'011}) {
    std::vector<T> all;
    for (std::uint64_t state = count; std::ssize(all) < count;) {
      state = state * 6364136223846793005 + 1442695040888963407;
      all.push_back(make(std::int64_t(state ^ (state >> 32)), int(all.size())));
    }
    std::stable_sort(std::execution::par, all.begin(), all.end(), less);
    std::uint64_t hash = 0;
    for (const std::byte each : std::as_bytes(std::span(all))) hash = hash * 1000003 + std::uint64_t(each);
    show(label, count, hash >> 1);
  }
}

int main() {
  sort_some<std::int64_t>("longs", [](std::int64_t bits, int) { return bits; }, std::less<>());
  sort_some<std::uint8_t>("bytes", [](std::int64_t bits, int) { return std::uint8_t(bits); }, std::greater<>());
  // Zeros of both signs are equal, so they keep their order.
  sort_some<float>(
      "floats", [](std::int64_t bits, int place) { return float(bits % 50) * (place % 2 == 0 ? 1e20F : -1e-40F); },
      std::greater<>());
  sort_some<record>(
      "records", [](std::int64_t bits, int place) { return record{short(bits % 300), 7, place, 0}; },
      [](const record& a, const record& b) { return a.key < b.key; });
}
