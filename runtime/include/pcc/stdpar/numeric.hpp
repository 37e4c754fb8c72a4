// The algorithms of <numeric> for --stdpar. A sum of numbers is one marked loop. Any other operation is only known to
// be associative, so it goes over short runs, then over their totals, and so on.
#pragma once

#include "loops.hpp"

#include <numeric>

namespace pcc::stdpar {

inline constexpr index run_length = 32;

template <class Type, class Operation>
inline constexpr bool is_sum = std::is_arithmetic_v<Type> && !std::is_same_v<Type, bool> &&
                               (std::is_same_v<Operation, std::plus<>> || std::is_same_v<Operation, std::plus<Type>>);

template <class Type, class Value>
inline constexpr bool has_totals = is_plain<Type> && std::is_convertible_v<std::invoke_result_t<Value&, index>, Type>;

inline index runs_in(index count) { return (count + run_length - 1) / run_length; }

template <class Type, class Operation, class Value>
void total_runs(index count, Type* totals, Operation operation, Value value) {
  stdpar::tabulate(runs_in(count), totals, [count, operation, value](index run) mutable {
    Type total = static_cast<Type>(value(run * run_length));
    for (index k = 1; k < run_length; ++k)
      if (const index i = (run * run_length) + k; i < count) total = static_cast<Type>(operation(total, value(i)));
    return total;
  });
}

/// `count` is positive.
template <class Type, class Operation, class Value> Type fold(index count, Operation operation, Value value) {
  const temporary<Type> totals(runs_in(count));
  stdpar::total_runs(count, totals.begin(), operation, value);
  return count <= run_length ? *totals.begin()
                             : stdpar::fold<Type>(runs_in(count), operation, stdpar::elements(totals.begin()));
}

template <class Type, class Operation, class Value>
Type reduce_values(index count, Type start, Operation operation, Value value) {
  if constexpr (is_sum<Type, Operation> && has_totals<Type, Value>) {
    return stdpar::add_up(count, start, value);
  } else if constexpr (has_totals<Type, Value>) {
    return count > 0 ? static_cast<Type>(operation(start, stdpar::fold<Type>(count, operation, value))) : start;
  } else {
    [[pcc::parallel("independent")]] for (index i = 0; i < count; ++i)
      start = operation(std::move(start), value(i));
    return start;
  }
}

/// One step of a scan. The output may be the input.
template <bool Inclusive, class Type, class Place, class Operation, class Element>
void scan_step(Type& total, Place&& place, Operation& operation, Element element) {
  if constexpr (!Inclusive) place = total;
  total = static_cast<Type>(operation(total, element));
  if constexpr (Inclusive) place = total;
}

template <bool Inclusive, class Output, class Type, class Operation, class Value>
Output scan_values(index count, Output out, Type start, Operation operation, Value value) {
  if constexpr (is_sum<Type, Operation> && has_totals<Type, Value>) {
    [[pcc::parallel("independent")]] for (index i = 0; i < count; ++i)
      stdpar::scan_step<Inclusive>(start, *(out + i), operation, static_cast<Type>(value(i)));
  } else if constexpr (has_totals<Type, Value>) {
    const temporary<Type> starts(runs_in(count));
    if (count > run_length) {
      stdpar::total_runs(count, starts.begin(), operation, value);
      stdpar::scan_values<false>(runs_in(count), starts.begin(), start, operation, stdpar::elements(starts.begin()));
    } else if (count > 0) {
      *starts.begin() = start;
    }
    stdpar::for_indices(runs_in(count), [count, out, operation, value, first = starts.begin()](index run) mutable {
      Type total = first[run];
      for (index k = 0; k < run_length; ++k)
        if (const index i = (run * run_length) + k; i < count)
          stdpar::scan_step<Inclusive>(total, *(out + i), operation, value(i));
    });
  } else {
    [[pcc::parallel("independent")]] for (index i = 0; i < count; ++i)
      stdpar::scan_step<Inclusive>(start, *(out + i), operation, value(i));
  }
  return out + count;
}

template <class Input, class Map> auto mapped(Input first, Map map) {
  return [first, map](index i) mutable { return map(*(first + i)); };
}

template <class Input, class Type = element_of<Input>, class Operation = std::plus<>>
Type reduce(Input first, Input last, Type start = {}, Operation operation = {}) {
  return stdpar::reduce_values(stdpar::length(first, last), start, operation, stdpar::elements(first));
}

template <class Input, class Type, class Operation, class Map>
Type transform_reduce(Input first, Input last, Type start, Operation operation, Map map) {
  return stdpar::reduce_values(stdpar::length(first, last), start, operation, stdpar::mapped(first, map));
}
template <class Input, class Second, class Type, class Operation, class Map>
Type transform_reduce(Input first, Input last, Second second, Type start, Operation operation, Map map) {
  return stdpar::reduce_values(stdpar::length(first, last), start, operation,
                               [first, second, map](index i) mutable { return map(*(first + i), *(second + i)); });
}
template <class Input, class Second, class Type>
Type transform_reduce(Input first, Input last, Second second, Type start) {
  return stdpar::transform_reduce(first, last, second, start, std::plus<>(), std::multiplies<>());
}

template <class Input, class Output, class Type, class Operation, class Map>
Output transform_exclusive_scan(Input first, Input last, Output out, Type start, Operation operation, Map map) {
  return stdpar::scan_values<false>(stdpar::length(first, last), out, start, operation, stdpar::mapped(first, map));
}
template <class Input, class Output, class Type, class Operation = std::plus<>>
Output exclusive_scan(Input first, Input last, Output out, Type start, Operation operation = {}) {
  return stdpar::scan_values<false>(stdpar::length(first, last), out, start, operation, stdpar::elements(first));
}

template <class Input, class Output, class Operation, class Map, class Type>
Output transform_inclusive_scan(Input first, Input last, Output out, Operation operation, Map map, Type start) {
  return stdpar::scan_values<true>(stdpar::length(first, last), out, start, operation, stdpar::mapped(first, map));
}
template <class Input, class Output, class Operation, class Map>
Output transform_inclusive_scan(Input first, Input last, Output out, Operation operation, Map map) {
  using type = std::decay_t<decltype(map(*first))>;
  if constexpr (is_sum<type, Operation>) {
    return stdpar::transform_inclusive_scan(first, last, out, operation, map, static_cast<type>(-type()));
  } else {
    if (stdpar::length(first, last) == 0) return out;
    const type start = map(*first);
    *out = start;
    return stdpar::transform_inclusive_scan(first + 1, last, out + 1, operation, map, start);
  }
}
template <class Input, class Output, class Operation = std::plus<>, class... Start>
Output inclusive_scan(Input first, Input last, Output out, Operation operation = {}, Start... start) {
  return stdpar::transform_inclusive_scan(
      first, last, out, operation, [](const element_of<Input>& element) { return element; }, start...);
}

template <class Input, class Output, class Operation = std::minus<>>
Output adjacent_difference(Input first, Input last, Output out, Operation operation = {}) {
  stdpar::for_indices(stdpar::length(first, last), [first, out, operation](index i) mutable {
    if (i == 0) *(out + i) = *(first + i);
    else *(out + i) = operation(*(first + i), *(first + (i - 1)));
  });
  return out + stdpar::length(first, last);
}

} // namespace pcc::stdpar
