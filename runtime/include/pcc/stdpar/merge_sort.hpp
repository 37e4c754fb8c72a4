// The stable sort with any comparator, for a device and for the CPU.
//
// Both sort parts of the range, and then merge neighbouring runs until one is left. Each worker makes a stretch of a
// merge's output, and finds by bisection where in the two inputs that starts (Odeh and others, "Merge Path", 2012).
#pragma once

#include "groups.hpp"

#include <cstdint>
#include <cstring>

namespace pcc::stdpar {

/// How many of the first `taken` elements of a merge come from its first input, `a`. `overtakes(j, i)` says whether
/// element j of `b` is less than element i of `a`.
template <class Index, class Test> Index merge_path(Index a_count, Index b_count, Index taken, Test overtakes) {
  const Index least = taken > b_count ? taken - b_count : 0, most = taken < a_count ? taken : a_count;
  return least +
         stdpar::partition_index(most - least, [&](Index k) { return !overtakes(taken - 1 - least - k, least + k); });
}

/// The two runs of `width` whose merge fills a given place, among `count` elements.
template <class Index> struct run_pair {
  run_pair(Index start, Index width, Index count)
      : a(start), a_count(std::min(width, count - a)), b(a + a_count), b_count(std::min(width, count - b)) {}

  Index a, a_count, b, b_count;
};

/// A stretch of the output of that merge, and the parts of the runs that make it.
struct merge_part {
  /// The two splits are those of `merge_path`, for the two ends. A comparator that is no ordering may give any.
  merge_part(const run_pair<index>& runs, index first, index count, index split, index next_split)
      : a(runs.a + split), b(runs.b + (first - a)),
        a_count(std::min({std::max({next_split - split, index{0}, count - (runs.b + runs.b_count - b)}), count})) {}

  index a, b, a_count;
};

/// The widest unsigned integer that an element can be cut into.
template <class Type>
using word_of =
    std::conditional_t<sizeof(Type) % 8 == 0, std::uint64_t,
                       std::conditional_t<sizeof(Type) % 4 == 0, std::uint32_t,
                                          std::conditional_t<sizeof(Type) % 2 == 0, std::uint16_t, std::uint8_t>>>;

/// An element as kernels move it.
template <class Type> struct element_words {
  using word = word_of<Type>;
  static constexpr int count = sizeof(Type) / sizeof(word);

  template <class Words> static element_words at(const Words& all, index place) {
    element_words copy;
    for (int k = 0; k < count; ++k) copy.words[k] = all[(place * count) + k];
    return copy;
  }
  void store(word* all, index place) const {
    for (int k = 0; k < count; ++k) all[(place * count) + k] = words[k];
  }
  Type& value() { return *reinterpret_cast<Type*>(words); }

  alignas(Type) alignas(word) word words[count];
};

/// A tile of larger elements would not fit in local memory.
inline constexpr std::size_t largest_sorted_element = 96;

/// Each member of a group has `Items` elements of a tile. An odd number keeps neighbours in different banks of local
/// memory.
template <class Type, class Less, int Items = std::min<int>(((largest_sorted_element / sizeof(Type)) - 1) | 1, 11)>
struct merge_pass {
  using element = element_words<Type>;
  using word = typename element::word;
  static constexpr int words = element::count, tile_size = Items * group_size;

  array_view<word> from, to;
  array_view<index> splits; ///< for the start of each tile
  index count;
  index run_tiles; ///< a power of two
  Less less;

  [[nodiscard]] bool is_less(element x, element y) const {
    Less own = less;
    return static_cast<bool>(own(x.value(), y.value()));
  }
  [[nodiscard]] int elements_in(index tile) const {
    return static_cast<int>(std::min<index>(count - (tile * tile_size), tile_size));
  }
  [[nodiscard]] run_pair<index> runs_for(index tile) const {
    return {(tile & -(2 * run_tiles)) * tile_size, run_tiles * tile_size, count};
  }
  /// A merge reads ahead, so the tile has some room at its end.
  static word* new_tile(kernel_context context) {
    return detail::local_elements<word>(context, (tile_size + Items + 1) * words);
  }

  /// Merges runs in local memory, and leaves a member's part of the result in their place.
  void merge_in_tile(kernel_context context, word* tile, const run_pair<int>& runs, int first) const {
    const int end = runs.b + runs.b_count, taken = std::min(first, end) - runs.a;
    int i = runs.a + stdpar::merge_path(runs.a_count, runs.b_count, taken, [&](int b, int a) {
              return is_less(element::at(tile, runs.b + b), element::at(tile, runs.a + a));
            });
    int j = runs.b + taken - (i - runs.a);
    element own[Items], x = element::at(tile, i), y = element::at(tile, j);
    for (int k = 0; k < Items; ++k) {
      const bool takes_y = j < end && (i >= runs.b || is_less(y, x));
      const element next = element::at(tile, (takes_y ? j : i) + 1);
      for (int w = 0; w < words; ++w) {
        own[k].words[w] = takes_y ? y.words[w] : x.words[w];
        x.words[w] = takes_y ? x.words[w] : next.words[w];
        y.words[w] = takes_y ? next.words[w] : y.words[w];
      }
      i += takes_y ? 0 : 1, j += takes_y ? 1 : 0;
    }
    context.barrier();
    for (int k = 0; k < Items; ++k) own[k].store(tile, first + k);
    context.barrier();
  }

  void store_tile(const word* tile, index number, int member) const {
    stdpar::for_own_places<Items * words>(member, elements_in(number) * words,
                                          [&](int place) { to[(number * tile_size * words) + place] = tile[place]; });
  }

  void sort_tile(kernel_context context, index number, int member) const {
    word* const tile = new_tile(context);
    const int size = elements_in(number), first = member * Items;
    stdpar::for_own_places<Items * words>(member, size * words,
                                          [&](int place) { tile[place] = from[(number * tile_size * words) + place]; });
    context.barrier();

    // Odd-even transposition, which is stable.
    element own[Items];
    for (int k = 0; k < Items; ++k) own[k] = element::at(tile, first + k);
    for (int round = 0; round < (Items + 1) / 2; ++round)
      for (int step = 0; step < Items - 1; ++step) {
        const int k = step < Items / 2 ? 2 * step : (2 * (step - (Items / 2))) + 1;
        const element x = own[k], y = own[k + 1];
        const bool swaps = first + k + 1 < size && is_less(y, x);
        for (int w = 0; w < words; ++w) {
          own[k].words[w] = swaps ? y.words[w] : x.words[w];
          own[k + 1].words[w] = swaps ? x.words[w] : y.words[w];
        }
      }
    for (int k = 0; k < Items; ++k) own[k].store(tile, first + k);
    context.barrier();

    for (int members = 1; members * Items < size; members *= 2)
      merge_in_tile(context, tile, {std::min((member & -(2 * members)) * Items, size), members * Items, size}, first);
    store_tile(tile, number, member);
  }

  void find_split(index tile) const {
    if (tile >= splits.size()) return;
    const run_pair<index> runs = runs_for(tile);
    splits[tile] = stdpar::merge_path(runs.a_count, runs.b_count, (tile * tile_size) - runs.a, [&](index b, index a) {
      return is_less(element::at(from, runs.b + b), element::at(from, runs.a + a));
    });
  }

  void merge_tile(kernel_context context, index number, int member) const {
    word* const tile = new_tile(context);
    const run_pair<index> runs = runs_for(number);
    const int size = elements_in(number);
    const bool is_last = (number * tile_size) + size == runs.b + runs.b_count;
    const merge_part part(runs, number * tile_size, size, splits[number], is_last ? runs.a_count : splits[number + 1]);
    const auto a_count = static_cast<int>(part.a_count);
    const index a = part.a * words, b = (part.b - a_count) * words;
    stdpar::for_own_places<Items * words>(
        member, size * words, [&](int place) { tile[place] = from[(place < a_count * words ? a : b) + place]; });
    context.barrier();
    run_pair<int> halves(0, size, size);
    halves.b = halves.a_count = a_count, halves.b_count = size - a_count;
    merge_in_tile(context, tile, halves, member * Items);
    store_tile(tile, number, member);
  }

  static void sort(void* first, index count, const Less& less) {
    const index tiles = divide_up(count, tile_size);
    const array_view<word> data(static_cast<word*>(first), count * words);
    const device_temporary<word> spare(data.size());
    const device_temporary<index> splits(tiles);
    // The last merge must end in the range itself.
    bool starts_in_spare = false;
    for (index run_tiles = 1; run_tiles < tiles; run_tiles *= 2) starts_in_spare = !starts_in_spare;
    merge_pass pass{data, starts_in_spare ? spare.view() : data, splits.view(), count, 1, less};
    stdpar::for_groups(tiles, [pass](kernel_context c, index tile, int member) { pass.sort_tile(c, tile, member); });
    for (pass.from = starts_in_spare ? data : spare.view(); pass.run_tiles < tiles; pass.run_tiles *= 2) {
      std::swap(pass.from, pass.to);
      stdpar::for_groups(divide_up(tiles, group_size), [pass](kernel_context, index group, int member) {
        pass.find_split((group * group_size) + member);
      });
      stdpar::for_groups(tiles, [pass](kernel_context c, index tile, int member) { pass.merge_tile(c, tile, member); });
    }
  }
};

/// The same for the CPU's threads, each of which sorts one part by itself.
template <class Type, class Less> class cpu_merge_sort {
public:
  static void sort(Type* first, index count, const Less& less, int threads) {
    constexpr index shortest_part = 2048;
    // Several parts for each thread even out their number, which is a power of two.
    index parts = 1;
    bool in_spare = false;
    for (; threads > 1 && parts < 4 * index{threads} && count / parts >= 2 * shortest_part; parts *= 2)
      in_spare = !in_spare;
    const index length = divide_up(count, parts);
    const temporary<Type> spare(count);
    const auto for_parts = [&](const auto& action) {
      const auto task = [&](index part) {
        if (Less own = less; part * length < count)
          action(part * length, std::min(length, count - (part * length)), own);
      };
      detail::run_sort_tasks(
          parts, [](const void* state, index part) { (*static_cast<decltype(&task)>(state))(part); }, &task);
    };
    for_parts([&](index start, index size, Less& own) {
      sort_part(first + start, spare.begin() + start, size, in_spare, own);
    });
    for (index width = length; width < length * parts; width *= 2, in_spare = !in_spare)
      for_parts([&, from = in_spare ? spare.begin() : first,
                 to = in_spare ? first : spare.begin()](index start, index size, Less& own) {
        const run_pair<index> runs(start - (start % (2 * width)), width, count);
        const auto split = [&](index place) {
          return stdpar::merge_path(runs.a_count, runs.b_count, place - runs.a, [&](index b, index a) -> bool {
            return !!own(from[runs.b + b], from[runs.a + a]);
          });
        };
        const merge_part part(runs, start, size, split(start), split(start + size));
        merge(from + part.a, part.a_count, from + part.b, size - part.a_count, to + start, own);
      });
  }

private:
  static void copy(Type* to, const void* from, index count) {
    std::memcpy(static_cast<void*>(to), from, static_cast<std::size_t>(count) * sizeof(Type));
  }

  /// It has no branch on the comparison, which a processor could not predict.
  static void merge(Type* a, index a_count, Type* b, index b_count, Type* out, Less& less) {
    Type *const a_end = a + a_count, *const b_end = b + b_count;
    if (a_count > 0 && b_count > 0 && less(*b, a_end[-1]))
      while (a != a_end && b != b_end) {
        const bool takes_b = static_cast<bool>(less(*b, *a));
        copy(out++, takes_b ? b : a, 1);
        b += takes_b, a += !takes_b;
      }
    copy(out, a, a_end - a);
    copy(out + (a_end - a), b, b_end - b);
  }

  /// Leaves the result in `data`, or else in `spare`. Recursion keeps short runs in the cache.
  static void sort_part(Type* data, Type* spare, index count, bool in_spare, Less& less) {
    constexpr index most_inserted = 8;
    Type *const from = in_spare ? data : spare, *const to = in_spare ? spare : data;
    if (count <= most_inserted) {
      if (!in_spare) copy(spare, data, count);
      for (index i = 0, place = 0; i < count; place = ++i) {
        for (; place > 0 && less(from[i], to[place - 1]); --place) copy(to + place, to + (place - 1), 1);
        copy(to + place, from + i, 1);
      }
      return;
    }
    const index half = count / 2;
    sort_part(data, spare, half, !in_spare, less);
    sort_part(data + half, spare + half, count - half, !in_spare, less);
    merge(from, half, from + half, count - half, to, less);
  }
};

} // namespace pcc::stdpar
