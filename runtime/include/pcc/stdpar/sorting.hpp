// The algorithms of --stdpar that sort, or that take sorted ranges.
#pragma once

#include "merge_sort.hpp"
#include "radix_sort.hpp"
#include "searching.hpp"

namespace pcc::stdpar {

/// Calls `put(k, element)` for elements `skipped` + k of the merge of `a` and `b`, with k below `count`.
template <class First, class Second, class Less, class Put>
void merge_stretch(First a, index a_count, Second b, index b_count, index skipped, index count, Less& less, Put put) {
  index i = stdpar::merge_path(a_count, b_count, skipped, [&](index j, index k) { return less(*(b + j), *(a + k)); });
  index j = skipped - i;
  for (index k = 0; k < count; ++k) {
    if (j < b_count && (i == a_count || less(*(b + j), *(a + i)))) put(k, *(b + j++));
    else put(k, *(a + i++));
  }
}

/// A power of two. Long ones save bisections, and short ones fill a device.
inline index stretch_for(index count) {
  index stretch = 16;
  while (stretch < 64 && count / stretch > 1 << 18) stretch *= 2;
  return stretch;
}

template <class First, class Second, class Output, class Less = std::less<>>
Output merge(First a, First a_last, Second b, Second b_last, Output out, Less less = {}) {
  const index a_count = stdpar::length(a, a_last), count = a_count + stdpar::length(b, b_last),
              stretch = stretch_for(count);
  stdpar::for_indices((count + stretch - 1) / stretch, [a, b, out, less, a_count, count, stretch](index part) mutable {
    const index first = part * stretch;
    stdpar::merge_stretch(a, a_count, b, count - a_count, first, std::min(stretch, count - first), less,
                          [&](index k, const auto& element) { *(out + (first + k)) = element; });
  });
  return out + count;
}

template <class Type, class Less, template <class> class Order>
inline constexpr bool is_order = std::is_same_v<Less, Order<void>> || std::is_same_v<Less, Order<Type>>;
template <class Type, class Less> inline constexpr bool is_ascending = is_order<Type, Less, std::less>;
template <class Type, class Less> inline constexpr bool is_descending = is_order<Type, Less, std::greater>;
#ifdef __cpp_lib_ranges
template <class Type> inline constexpr bool is_ascending<Type, std::ranges::less> = true;
template <class Type> inline constexpr bool is_descending<Type, std::ranges::greater> = true;
#endif

template <class Type, class Less>
inline constexpr bool has_digits =
    ((std::is_integral_v<Type> && sizeof(Type) <= 8) || std::is_same_v<Type, float> || std::is_same_v<Type, double>) &&
    (is_ascending<Type, Less> || is_descending<Type, Less>);

template <class Bits, bool IsReal> void radix_sort(void* first, index count, Bits flipped) {
  struct algorithm {
    index count;
    detail::key_order<Bits, IsReal> order;
  } const all{count, {flipped}};
  detail::run_sort({first, static_cast<std::size_t>(count), sizeof(Bits), sizeof(Bits), false, &all,
                    [](const void* state, void* keys) {
                      const auto& [size, order] = *static_cast<const algorithm*>(state);
                      radix_pass<Bits, IsReal>::sort({static_cast<Bits*>(keys), size}, order);
                    },
                    [](const void* state, void* keys, int threads) {
                      const auto& [size, order] = *static_cast<const algorithm*>(state);
                      detail::radix_sort_on_cpu(keys, size, order, threads);
                    }});
}

template <class Type, class Less> void merge_sort(Type* first, index count, Less less) {
  struct algorithm {
    index count;
    Less less;
  } const all{count, less};
  detail::run_sort({first, static_cast<std::size_t>(count), sizeof(Type), sizeof(word_of<Type>), true, &all,
                    [](const void* state, void* elements) {
                      const auto& [size, order] = *static_cast<const algorithm*>(state);
                      merge_pass<Type, Less>::sort(elements, size, order);
                    },
                    [](const void* state, void* elements, int threads) {
                      const auto& [size, order] = *static_cast<const algorithm*>(state);
                      cpu_merge_sort<Type, Less>::sort(static_cast<Type*>(elements), size, order, threads);
                    }});
}

/// Sorts the places of large elements, and moves each element once.
template <class Input, class Less> void sort_by_places(Input first, Input last, Less less) {
  const index count = stdpar::length(first, last);
  const snapshot<Input> old(first, last);
  const array_view<element_of<Input>> all(old.begin(), count);
  const temporary<index> places(count);
  stdpar::tabulate(count, places.begin(), [](index i) { return i; });
  stdpar::merge_sort(places.begin(), count, [all, less](index a, index b) mutable { return less(all[a], all[b]); });
  stdpar::transform(places.begin(), places.begin() + count, first, [all](index place) { return all[place]; });
}

template <class Input, class Less = std::less<>> void stable_sort(Input first, Input last, Less less = {}) {
  using type = element_of<Input>;
  const index count = stdpar::length(first, last);
  if (count < 2) return;
  if constexpr (sizeof(type) > largest_sorted_element) {
    stdpar::sort_by_places(first, last, less);
  } else if constexpr (!is_contiguous<Input>) {
    const snapshot<Input> copy(first, last);
    stdpar::stable_sort(copy.begin(), copy.end(), less);
    stdpar::copy(copy.begin(), copy.end(), first);
  } else if constexpr (has_digits<type, Less>) {
    using bits = word_of<type>;
    constexpr bits sign = std::is_signed_v<type> ? detail::key_order<bits, false>::sign : 0;
    stdpar::radix_sort<bits, std::is_floating_point_v<type>>(
        std::addressof(*first), count, static_cast<bits>(is_descending<type, Less> ? ~sign : sign));
  } else {
    stdpar::merge_sort(std::addressof(*first), count, less);
  }
}
template <class Input, class Less = std::less<>> void sort(Input first, Input last, Less less = {}) {
  stdpar::stable_sort(first, last, less);
}
template <class Input, class Less = std::less<>>
void partial_sort(Input first, Input /*middle*/, Input last, Less less = {}) {
  stdpar::stable_sort(first, last, less);
}
template <class Input, class Less = std::less<>>
void nth_element(Input first, Input /*nth*/, Input last, Less less = {}) {
  stdpar::stable_sort(first, last, less);
}
template <class Input, class Output, class Less = std::less<>>
Output partial_sort_copy(Input first, Input last, Output out, Output out_last, Less less = {}) {
  const snapshot<Input> copy(first, last);
  stdpar::stable_sort(copy.begin(), copy.end(), less);
  return stdpar::copy_n(copy.begin(), std::min(stdpar::length(first, last), stdpar::length(out, out_last)), out);
}
template <class Input, class Less = std::less<>>
void inplace_merge(Input first, Input middle, Input last, Less less = {}) {
  const snapshot<Input> old(first, last);
  element_of<Input>* const split = old.begin() + stdpar::length(first, middle);
  stdpar::merge(old.begin(), split, split, old.end(), first, less);
}

/// Whether element `i` of `a` has a partner in `b`. Equal elements pair off in their order.
template <class First, class Second, class Less> auto has_partner(First a, Second b, Second b_last, Less less) {
  return [a, b, count = stdpar::length(b, b_last), less](index i) mutable {
    const index rank = i - stdpar::partition_index(i, [&](index k) { return less(*(a + k), *(a + i)); });
    const index partner = rank + stdpar::partition_index(count, [&](index k) { return less(*(b + k), *(a + i)); });
    return partner < count && !less(*(a + i), *(b + partner));
  };
}

template <class First, class Second, class Less = std::less<>>
bool includes(First a, First a_last, Second b, Second b_last, Less less = {}) {
  const index count = stdpar::length(b, b_last);
  return stdpar::first_index(count, std::not_fn(stdpar::has_partner(b, a, a_last, less))) == count;
}
template <class First, class Second, class Output, class Less = std::less<>>
Output set_intersection(First a, First a_last, Second b, Second b_last, Output out, Less less = {}) {
  return stdpar::filter(stdpar::length(a, a_last), a, out, stdpar::has_partner(a, b, b_last, less));
}
template <class First, class Second, class Output, class Less = std::less<>>
Output set_difference(First a, First a_last, Second b, Second b_last, Output out, Less less = {}) {
  return stdpar::filter(stdpar::length(a, a_last), a, out, std::not_fn(stdpar::has_partner(a, b, b_last, less)));
}
template <class First, class Second, class Output, class Less = std::less<>>
Output set_union(First a, First a_last, Second b, Second b_last, Output out, Less less = {}) {
  const temporary<element_of<Second>> rest(stdpar::length(b, b_last));
  return stdpar::merge(a, a_last, rest.begin(), stdpar::set_difference(b, b_last, a, a_last, rest.begin(), less), out,
                       less);
}
template <class First, class Second, class Output, class Less = std::less<>>
Output set_symmetric_difference(First a, First a_last, Second b, Second b_last, Output out, Less less = {}) {
  const temporary<element_of<First>> only_a(stdpar::length(a, a_last));
  const temporary<element_of<Second>> only_b(stdpar::length(b, b_last));
  return stdpar::merge(only_a.begin(), stdpar::set_difference(a, a_last, b, b_last, only_a.begin(), less),
                       only_b.begin(), stdpar::set_difference(b, b_last, a, a_last, only_b.begin(), less), out, less);
}

} // namespace pcc::stdpar
