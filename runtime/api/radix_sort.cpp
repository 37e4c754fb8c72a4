// The sort of numbers on the CPU: a radix sort, from the lowest byte to the highest. For each byte, each thread counts
// the digits of its part, and then moves that part's keys to their places.
#include "backends/cpu/cpu.hpp"

#include <pcc/detail/sorts.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

namespace pcc::detail {

template <class Bits, bool IsReal>
void radix_sort_on_cpu(void* keys, std::ptrdiff_t count, key_order<Bits, IsReal> order, int threads) {
  using index = std::ptrdiff_t;
  // The program's elements may have any type of this size.
  struct [[gnu::may_alias]] key {
    Bits bits;
  };
  static constexpr index digits = 256, shortest_part = 1 << 14, most_compared = 24 * sizeof(Bits);
  key* from = static_cast<key*>(keys);
  if (count <= most_compared) {
    std::ranges::stable_sort(from, from + count, {}, [&](key each) { return order.rank(each.bits); });
    return;
  }

  const auto spare = std::make_unique_for_overwrite<key[]>(count);
  key* to = spare.get();
  const index parts = std::clamp<index>(count / shortest_part, 1, threads);
  std::vector<std::array<index, digits>> places(parts);
  const auto start_of = [&](index part) { return count * part / parts; };
  for (unsigned shift = 0; shift < 8 * sizeof(Bits); shift += 8) {
    // Each task has copies of all that it reads, since a store of a key might change anything else.
    const auto for_keys = [&](auto action) {
      runtime::cpu::for_each(parts, [&](index part) {
        std::array<index, digits> own = places[part];
        [&own, action, order, shift](const key* each, const key* end) {
          for (; each != end; ++each) action(own[(order.rank(each->bits) >> shift) % digits]++, *each);
        }(from + start_of(part), from + start_of(part + 1));
        places[part] = own;
      });
    };
    std::ranges::fill(places, std::array<index, digits>{});
    for_keys([](index /*place*/, key /*each*/) {});
    bool all_agree = false;
    for (index digit = 0, sum = 0; digit < digits; ++digit) {
      const index before = sum;
      for (auto& each : places) sum += std::exchange(each[digit], sum);
      all_agree |= sum - before == count;
    }
    if (all_agree) continue;
    for_keys([to](index place, key each) { to[place] = each; });
    std::swap(from, to);
  }
  if (from == keys) return;
  runtime::cpu::for_each(
      parts, [&](index part) { std::copy(from + start_of(part), from + start_of(part + 1), to + start_of(part)); });
}

template void radix_sort_on_cpu(void*, std::ptrdiff_t, key_order<std::uint8_t, false>, int);
template void radix_sort_on_cpu(void*, std::ptrdiff_t, key_order<std::uint16_t, false>, int);
template void radix_sort_on_cpu(void*, std::ptrdiff_t, key_order<std::uint32_t, false>, int);
template void radix_sort_on_cpu(void*, std::ptrdiff_t, key_order<std::uint64_t, false>, int);
template void radix_sort_on_cpu(void*, std::ptrdiff_t, key_order<std::uint32_t, true>, int);
template void radix_sort_on_cpu(void*, std::ptrdiff_t, key_order<std::uint64_t, true>, int);

} // namespace pcc::detail
