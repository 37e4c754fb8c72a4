// The algorithms of --stdpar that sort, or that take sorted ranges.
//
// Sorting is a stable merge sort. Each iteration makes a stretch of a merge's output, and finds by bisection where in
// the two inputs that starts (Odeh and others, "Merge Path", 2012).
#pragma once

#include "searching.hpp"

namespace pcc::stdpar {

/// Calls `put(k, element)` for elements `skipped` + k of the merge of `a` and `b`, with k below `count`.
template <class First, class Second, class Less, class Put>
void merge_stretch(First a, index a_count, Second b, index b_count, index skipped, index count, Less& less, Put put) {
  const index least = skipped > b_count ? skipped - b_count : 0, most = skipped < a_count ? skipped : a_count;
  index i = least + stdpar::partition_index(most - least, [&](index k) {
              return !less(*(b + (skipped - 1 - least - k)), *(a + (least + k)));
            });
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

/// Merges each two neighbouring runs of `width` elements, which is a power of two.
template <class Type, class Less> void merge_runs(const Type* from, Type* to, index count, index width, Less less) {
  const index stretch = std::min(stretch_for(count), 2 * width);
  stdpar::for_indices((count + stretch - 1) / stretch, [from, to, count, width, stretch, less](index part) mutable {
    const index first = part * stretch, left = first & -(2 * width);
    const index middle = std::min(left + width, count), right = std::min(middle + width, count);
    stdpar::merge_stretch(from + left, middle - left, from + middle, right - middle, first - left,
                          std::min(stretch, count - first), less,
                          [&](index k, const Type& element) { to[first + k] = element; });
  });
}

/// Sorts `count` elements, and copies the first `kept` of the result.
template <class Input, class Output, class Less>
Output sorted_copy(Input first, index count, Output out, index kept, Less less) {
  using type = element_of<Input>;
  const temporary<type> one(count), other(count);
  type *from = one.begin(), *to = other.begin();
  stdpar::copy_n(first, count, from);
  for (index width = 1; width < count; width *= 2, std::swap(from, to))
    stdpar::merge_runs(from, to, count, width, less);
  return stdpar::copy_n(from, std::min(kept, count), out);
}

template <class Input, class Less = std::less<>> void stable_sort(Input first, Input last, Less less = {}) {
  stdpar::sorted_copy(first, stdpar::length(first, last), first, stdpar::length(first, last), less);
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
  return stdpar::sorted_copy(first, stdpar::length(first, last), out, stdpar::length(out, out_last), less);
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
