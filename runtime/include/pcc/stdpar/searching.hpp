// The algorithms of --stdpar that only look at elements.
#pragma once

#include "modifying.hpp"
#include "numeric.hpp"

namespace pcc::stdpar {

template <class Input, class Test> index count_if(Input first, Input last, Test test) {
  return stdpar::add_up(stdpar::length(first, last), index(),
                        [first, test](index i) mutable { return test(*(first + i)) ? 1 : 0; });
}
template <class Input, class Value> index count(Input first, Input last, Value value) {
  return stdpar::count_if(first, last, stdpar::equals(value));
}

template <class Input, class Test> Input find_if(Input first, Input last, Test test) {
  return first + stdpar::first_index(stdpar::length(first, last), stdpar::mapped(first, test));
}
template <class Input, class Test> Input find_if_not(Input first, Input last, Test test) {
  return first + stdpar::first_index(stdpar::length(first, last),
                                     [first, test](index i) mutable { return !test(*(first + i)); });
}
template <class Input, class Value> Input find(Input first, Input last, Value value) {
  return stdpar::find_if(first, last, stdpar::equals(value));
}
template <class Input, class Test> bool all_of(Input first, Input last, Test test) {
  return stdpar::find_if_not(first, last, test) == last;
}
template <class Input, class Test> bool none_of(Input first, Input last, Test test) {
  return stdpar::find_if(first, last, test) == last;
}
template <class Input, class Test> bool any_of(Input first, Input last, Test test) {
  return !stdpar::none_of(first, last, test);
}
template <class Input, class Test> bool is_partitioned(Input first, Input last, Test test) {
  return stdpar::none_of(stdpar::find_if_not(first, last, test), last, test);
}

template <class Input, class Wanted, class Equal = std::equal_to<>>
Input find_first_of(Input first, Input last, Wanted wanted, Wanted wanted_last, Equal equal = {}) {
  return stdpar::find_if(first, last,
                         [wanted, count = stdpar::length(wanted, wanted_last), equal](const auto& element) mutable {
                           bool is_wanted = false;
                           for (index k = 0; k < count; ++k)
                             is_wanted |= static_cast<bool>(equal(element, *(wanted + k)));
                           return is_wanted;
                         });
}

template <class Input, class Equal = std::equal_to<>> Input adjacent_find(Input first, Input last, Equal equal = {}) {
  const index pairs = stdpar::length(first, last) - 1;
  const index found =
      stdpar::first_index(pairs, [first, equal](index i) mutable { return equal(*(first + i), *(first + (i + 1))); });
  return found == pairs ? last : first + found;
}

template <class Input, class Second, class Equal = std::equal_to<>,
          std::enable_if_t<!std::is_same_v<Second, Equal>, int> = 0>
std::pair<Input, Second> mismatch(Input first, Input last, Second second, Equal equal = {}) {
  const index found = stdpar::first_index(stdpar::length(first, last), [first, second, equal](index i) mutable {
    return !equal(*(first + i), *(second + i));
  });
  return {first + found, second + found};
}
template <class Input, class Second, class Equal = std::equal_to<>>
std::pair<Input, Second> mismatch(Input first, Input last, Second second, Second second_last, Equal equal = {}) {
  return stdpar::mismatch(first, first + std::min(stdpar::length(first, last), stdpar::length(second, second_last)),
                          second, equal);
}

template <class Input, class Second, class Equal = std::equal_to<>,
          std::enable_if_t<!std::is_same_v<Second, Equal>, int> = 0>
bool equal(Input first, Input last, Second second, Equal same = {}) {
  return stdpar::mismatch(first, last, second, same).first == last;
}
template <class Input, class Second, class Equal = std::equal_to<>>
bool equal(Input first, Input last, Second second, Second second_last, Equal same = {}) {
  return stdpar::length(first, last) == stdpar::length(second, second_last) && stdpar::equal(first, last, second, same);
}

template <class Input, class Second, class Less = std::less<>>
bool lexicographical_compare(Input first, Input last, Second second, Second second_last, Less less = {}) {
  const auto [a, b] = stdpar::mismatch(first, last, second, second_last, [less](const auto& x, const auto& y) mutable {
    return !less(x, y) && !less(y, x);
  });
  return b != second_last && (a == last || less(*a, *b));
}

/// Whether the elements from an index on match the `count` that `pattern` gives.
template <class Input, class Pattern, class Equal> auto matches(Input first, index count, Pattern pattern, Equal same) {
  return [first, count, pattern, same](index i) mutable {
    for (index k = 0; k < count; ++k)
      if (!same(*(first + (i + k)), pattern(k))) return false;
    return true;
  };
}
template <class Input, class Pattern, class Equal>
Input search_for(Input first, Input last, index count, Pattern pattern, Equal same) {
  if (count <= 0) return first;
  const index places = stdpar::length(first, last) - count + 1;
  const index found = stdpar::first_index(places, stdpar::matches(first, count, pattern, same));
  return found == places ? last : first + found;
}
template <class Input, class Wanted, class Equal = std::equal_to<>>
Input search(Input first, Input last, Wanted wanted, Wanted wanted_last, Equal same = {}) {
  return stdpar::search_for(first, last, stdpar::length(wanted, wanted_last), stdpar::elements(wanted), same);
}
template <class Input, class Size, class Value, class Equal = std::equal_to<>>
Input search_n(Input first, Input last, Size size, Value value, Equal same = {}) {
  return stdpar::search_for(first, last, static_cast<index>(size), [value](index) { return value; }, same);
}
template <class Input, class Wanted, class Equal = std::equal_to<>>
Input find_end(Input first, Input last, Wanted wanted, Wanted wanted_last, Equal same = {}) {
  const index count = stdpar::length(wanted, wanted_last);
  if (count == 0) return last;
  const index found = stdpar::last_index(stdpar::length(first, last) - count + 1,
                                         stdpar::matches(first, count, stdpar::elements(wanted), same));
  return found < 0 ? last : first + found;
}

template <class Input, class Less = std::less<>> Input is_sorted_until(Input first, Input last, Less less = {}) {
  const Input found =
      stdpar::adjacent_find(first, last, [less](const auto& a, const auto& b) mutable { return less(b, a); });
  return found == last ? last : found + 1;
}
template <class Input, class Less = std::less<>> bool is_sorted(Input first, Input last, Less less = {}) {
  return stdpar::is_sorted_until(first, last, less) == last;
}
template <class Input, class Less = std::less<>> Input is_heap_until(Input first, Input last, Less less = {}) {
  const index children = stdpar::length(first, last) - 1;
  return first + (1 + stdpar::first_index(children, [first, less](index i) mutable {
                    return less(*(first + (i / 2)), *(first + (i + 1)));
                  }));
}
template <class Input, class Less = std::less<>> bool is_heap(Input first, Input last, Less less = {}) {
  return stdpar::is_heap_until(first, last, less) == last;
}

/// An element gives way to a later one if `gives_way(earlier, later)`.
template <class Input, class Test> Input select_element(Input first, Input last, Test gives_way) {
  if (stdpar::length(first, last) == 0) return last;
  const auto better = [first, gives_way](index a, index b) mutable {
    return gives_way(*(first + a), *(first + b)) ? b : a;
  };
  return first + stdpar::fold<index>(stdpar::length(first, last), better, [](index i) { return i; });
}
template <class Input, class Less = std::less<>> Input max_element(Input first, Input last, Less less = {}) {
  return stdpar::select_element(first, last, less);
}
template <class Input, class Less = std::less<>> Input min_element(Input first, Input last, Less less = {}) {
  return stdpar::select_element(first, last, [less](const auto& a, const auto& b) mutable { return less(b, a); });
}
template <class Input, class Less = std::less<>>
std::pair<Input, Input> minmax_element(Input first, Input last, Less less = {}) {
  return {stdpar::min_element(first, last, less),
          stdpar::select_element(first, last, [less](const auto& a, const auto& b) mutable { return !less(b, a); })};
}

} // namespace pcc::stdpar
