// The sort of numbers on a device: a radix sort, from the lowest byte to the highest.
//
// For each byte, one kernel counts the digits of each tile, and a second adds up those counts. The third sorts each
// tile in local memory, so that keys with the same digit leave it side by side (Satish and others, "Designing
// Efficient Sorting Algorithms for Manycore GPUs", 2009). No work-group waits for another.
#pragma once

#include "groups.hpp"

#include <cstdint>

namespace pcc::stdpar {

/// Each member of a group has `Items` keys of a tile. An odd number keeps neighbours in different banks of local
/// memory. Each member also looks after one of the 256 digits.
template <class Bits, bool IsReal, int Items = sizeof(Bits) == 8 ? 7 : 19> struct radix_pass {
  static constexpr int digits = group_size, tile_size = Items * group_size;
  /// Counts are added up within a run of tiles, and then over the runs.
  static constexpr int runs_for_member = 8, most_runs = runs_for_member * group_size;

  array_view<Bits> from, to;
  array_view<std::uint32_t> in_run; ///< for each tile and digit: the keys up to the tile's end, from its run's start
  array_view<index> before_run;     ///< for each run and digit: the keys before it. A last row has the totals
  index tiles, run_length, runs;
  detail::key_order<Bits, IsReal> order;
  int shift;

  [[nodiscard]] int digit_of(Bits key, int lowest_bit, int mask) const {
    return static_cast<int>(order.rank(key) >> lowest_bit) & mask;
  }
  [[nodiscard]] int keys_in(index tile) const {
    return static_cast<int>(std::min<index>(from.size() - (tile * tile_size), tile_size));
  }

  void count(kernel_context context, index run, int member) const {
    auto* const counts = detail::local_elements<std::uint32_t>(context, digits);
    counts[member] = 0;
    for (index tile = run * run_length, end = std::min(tile + run_length, tiles); tile < end; ++tile) {
      context.barrier();
      stdpar::for_own_places<Items>(member, keys_in(tile), [&](int place) {
        __atomic_fetch_add(&counts[digit_of(from[(tile * tile_size) + place], shift, digits - 1)], 1, __ATOMIC_RELAXED);
      });
      context.barrier();
      in_run[(tile * digits) + member] = counts[member];
    }
  }

  void add_up_runs(kernel_context context, index digit, int member) const {
    const auto keys_in_run = [&](index run) -> index {
      return run < runs ? in_run[((std::min((run + 1) * run_length, tiles) - 1) * digits) + digit] : 0;
    };
    const index first = index{member} * runs_for_member;
    index sum = 0;
    for (int k = 0; k < runs_for_member; ++k) sum += keys_in_run(first + k);
    const group_sums<index> sums = stdpar::scan_group(context, member, sum);
    sum = sums.before;
    for (int k = 0; k < runs_for_member; ++k) {
      if (first + k < runs) before_run[((first + k) * digits) + digit] = sum;
      sum += keys_in_run(first + k);
    }
    if (member == 0) before_run[(runs * digits) + digit] = sums.all;
  }

  /// Sorts a tile by four bits. Each member counts its own keys, so that there are no atomic operations. A word holds
  /// the counters of digits d and d + 8, and one scan over the words serves both halves.
  void sort_tile(kernel_context context, int member, Bits* keys, int lowest_bit) const {
    constexpr int rows = 9; // One is spare, to make the number odd.
    auto* const counters = detail::local_elements<std::uint16_t>(context, 2 * rows * group_size);
    const auto get_word = [&](int place) {
      std::uint32_t word = 0;
      __builtin_memcpy(&word, counters + (2 * place), sizeof word);
      return word;
    };
    const auto set_word = [&](int place, std::uint32_t word) {
      __builtin_memcpy(counters + (2 * place), &word, sizeof word);
    };

    Bits own[Items];
    int counter[Items], rank[Items];
    for (int row = 0; row < rows; ++row) set_word((row * group_size) + member, 0);
    for (int k = 0; k < Items; ++k) own[k] = keys[(member * Items) + k];
    for (int k = 0; k < Items; ++k) {
      const int digit = digit_of(own[k], lowest_bit, 15);
      counter[k] = ((digit & 7) * 2 * group_size) + (digit >> 3) + (2 * member);
      rank[k] = counters[counter[k]];
      counters[counter[k]] = static_cast<std::uint16_t>(rank[k] + 1);
    }
    context.barrier();

    std::uint32_t words[rows], sum = 0;
    for (int k = 0; k < rows; ++k) sum += words[k] = get_word((member * rows) + k);
    const group_sums<std::uint32_t> sums = stdpar::scan_group(context, member, sum);
    sum = sums.before + (sums.all << 16);
    for (int k = 0; k < rows; ++k) set_word((member * rows) + k, sum), sum += words[k];
    context.barrier();

    for (int k = 0; k < Items; ++k) keys[counters[counter[k]] + rank[k]] = own[k];
    context.barrier();
  }

  void scatter(kernel_context context, index tile, int member) const {
    Bits* const keys = detail::local_elements<Bits>(context, tile_size);
    auto* const moves = detail::local_elements<index>(context, digits); // from a place in the tile to one in `to`
    const index run = tile / run_length, entry = (tile * digits) + member;
    const index earlier = tile > run * run_length ? in_run[entry - digits] : 0, own = in_run[entry] - earlier;
    const index all = before_run[(runs * digits) + member], before = before_run[(run * digits) + member] + earlier;

    const int size = keys_in(tile);
    stdpar::for_own_places<Items>(member, size, [&](int place) { keys[place] = from[(tile * tile_size) + place]; });
    for (int place = size + member; place < tile_size; place += group_size) keys[place] = order.last();
    moves[member] = before + stdpar::scan_group(context, member, all - own).before;

    for (int half = 0; half < 2; ++half) sort_tile(context, member, keys, shift + (4 * half));
    stdpar::for_own_places<Items>(member, size, [&](int place) {
      const Bits key = keys[place];
      to[moves[digit_of(key, shift, digits - 1)] + place] = key;
    });
  }

  static void sort(array_view<Bits> keys, detail::key_order<Bits, IsReal> order) {
    const index tiles = divide_up(keys.size(), tile_size), run_length = divide_up(tiles, most_runs),
                runs = divide_up(tiles, run_length);
    const device_temporary<Bits> spare(keys.size());
    const device_temporary<std::uint32_t> in_run(tiles * digits);
    const device_temporary<index> before_run((runs + 1) * digits);
    radix_pass pass{keys, spare.view(), in_run.view(), before_run.view(), tiles, run_length, runs, order, 0};
    // Single bytes come back in a second pass, in which all digits are 0.
    for (; pass.shift < 8 * std::max<int>(sizeof(Bits), 2); pass.shift += 8, std::swap(pass.from, pass.to)) {
      stdpar::for_groups(runs, [pass](kernel_context c, index run, int member) { pass.count(c, run, member); });
      stdpar::for_groups(digits, [pass](kernel_context c, index d, int member) { pass.add_up_runs(c, d, member); });
      stdpar::for_groups(tiles, [pass](kernel_context c, index tile, int member) { pass.scatter(c, tile, member); });
    }
  }
};

} // namespace pcc::stdpar
