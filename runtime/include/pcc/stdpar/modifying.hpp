// The algorithms of --stdpar that write or move elements, other than sorting.
#pragma once

#include "loops.hpp"

#include <new>

namespace pcc::stdpar {

template <class Input, class Size, class Action> Input for_each_n(Input first, Size size, Action action) {
  const index count = std::max<index>(static_cast<index>(size), 0);
  stdpar::for_indices(count, [first, action](index i) mutable { action(*(first + i)); });
  return first + count;
}
template <class Input, class Action> void for_each(Input first, Input last, Action action) {
  stdpar::for_each_n(first, stdpar::length(first, last), action);
}

template <class Input, class Output, class Map> Output transform(Input first, Input last, Output out, Map map) {
  return stdpar::tabulate(stdpar::length(first, last), out,
                          [first, map](index i) mutable { return map(*(first + i)); });
}
template <class Input, class Second, class Output, class Map>
Output transform(Input first, Input last, Second second, Output out, Map map) {
  return stdpar::tabulate(stdpar::length(first, last), out,
                          [first, second, map](index i) mutable { return map(*(first + i), *(second + i)); });
}

template <class Input, class Size, class Output> Output copy_n(Input first, Size size, Output out) {
  return stdpar::tabulate(static_cast<index>(size), out, stdpar::elements(first));
}
template <class Input, class Output> Output copy(Input first, Input last, Output out) {
  return stdpar::copy_n(first, stdpar::length(first, last), out);
}
template <class Input, class Output> Output move(Input first, Input last, Output out) {
  return stdpar::copy_n(std::make_move_iterator(first), stdpar::length(first, last), out);
}

template <class Output, class Size, class Value> Output fill_n(Output out, Size size, Value value) {
  return stdpar::tabulate(static_cast<index>(size), out, [value](index) { return value; });
}
template <class Output, class Value> void fill(Output first, Output last, Value value) {
  stdpar::fill_n(first, stdpar::length(first, last), value);
}

template <class Output, class Size, class Make> Output generate_n(Output out, Size size, Make make) {
  return stdpar::tabulate(static_cast<index>(size), out, [make](index) mutable { return make(); });
}
template <class Output, class Make> void generate(Output first, Output last, Make make) {
  stdpar::generate_n(first, stdpar::length(first, last), make);
}

template <class Value> auto equals(Value value) {
  return [value](const auto& element) -> bool { return element == value; };
}

template <class Input, class Test, class Value> void replace_if(Input first, Input last, Test test, Value value) {
  stdpar::for_each(first, last, [test, value](auto&& element) mutable {
    if (test(element)) element = value;
  });
}
template <class Input, class Value> void replace(Input first, Input last, Value old, Value value) {
  stdpar::replace_if(first, last, stdpar::equals(old), value);
}
template <class Input, class Output, class Test, class Value>
Output replace_copy_if(Input first, Input last, Output out, Test test, Value value) {
  stdpar::for_indices(stdpar::length(first, last), [first, out, test, value](index i) mutable {
    if (test(*(first + i))) *(out + i) = value;
    else *(out + i) = *(first + i);
  });
  return out + stdpar::length(first, last);
}
template <class Input, class Output, class Value>
Output replace_copy(Input first, Input last, Output out, Value old, Value value) {
  return stdpar::replace_copy_if(first, last, out, stdpar::equals(old), value);
}

template <class First, class Second> Second swap_ranges(First first, First last, Second second) {
  stdpar::for_indices(stdpar::length(first, last),
                      [first, second](index i) mutable { std::iter_swap(first + i, second + i); });
  return second + stdpar::length(first, last);
}
template <class Input> void reverse(Input first, Input last) {
  stdpar::swap_ranges(first, first + (stdpar::length(first, last) / 2), std::make_reverse_iterator(last));
}
template <class Input, class Output> Output reverse_copy(Input first, Input last, Output out) {
  return stdpar::copy_n(std::make_reverse_iterator(last), stdpar::length(first, last), out);
}

template <class Input, class Output> Output rotate_copy(Input first, Input middle, Input last, Output out) {
  return stdpar::copy(first, middle, stdpar::copy(middle, last, out));
}

template <class Input, class Output, class Test> Output copy_if(Input first, Input last, Output out, Test test) {
  return stdpar::filter(stdpar::length(first, last), first, out,
                        [first, test](index i) mutable -> bool { return test(*(first + i)); });
}
template <class Input, class Output, class Test> Output remove_copy_if(Input first, Input last, Output out, Test test) {
  return stdpar::filter(stdpar::length(first, last), first, out,
                        [first, test](index i) mutable { return !test(*(first + i)); });
}
template <class Input, class Output, class Value> Output remove_copy(Input first, Input last, Output out, Value value) {
  return stdpar::remove_copy_if(first, last, out, stdpar::equals(value));
}
template <class Input, class Output, class Equal = std::equal_to<>>
Output unique_copy(Input first, Input last, Output out, Equal equal = {}) {
  return stdpar::filter(stdpar::length(first, last), first, out,
                        [first, equal](index i) mutable { return i == 0 || !equal(*(first + (i - 1)), *(first + i)); });
}
template <class Input, class Yes, class No, class Test>
std::pair<Yes, No> partition_copy(Input first, Input last, Yes yes, No no, Test test) {
  return {stdpar::copy_if(first, last, yes, test), stdpar::remove_copy_if(first, last, no, test)};
}

/// The elements as they were, for an algorithm that works in place.
template <class Input> class snapshot : public temporary<element_of<Input>> {
public:
  snapshot(Input first, Input last)
      : temporary<element_of<Input>>(stdpar::length(first, last)), end_(stdpar::copy(first, last, this->begin())) {}
  [[nodiscard]] element_of<Input>* end() const { return end_; }

private:
  element_of<Input>* end_;
};

/// What a test says of the elements where they are, since it may find an element's index from its address.
class verdicts : temporary<bool> {
public:
  template <class Input, class Test>
  verdicts(Input first, Input last, Test test) : temporary(stdpar::length(first, last)) {
    stdpar::transform(first, last, begin(),
                      [test](auto&& element) mutable { return static_cast<bool>(test(element)); });
  }

  /// Copies the elements that have had this verdict, and returns the end of the output.
  template <class Input> Input copy(bool wanted, const snapshot<Input>& old, Input out) const {
    return stdpar::filter(stdpar::length(old.begin(), old.end()), old.begin(), out,
                          [all = begin(), wanted](index i) { return all[i] == wanted; });
  }
};

template <class Input, class Test> Input remove_if(Input first, Input last, Test test) {
  return verdicts(first, last, test).copy(false, snapshot<Input>(first, last), first);
}
template <class Input, class Value> Input remove(Input first, Input last, Value value) {
  return stdpar::remove_if(first, last, stdpar::equals(value));
}
template <class Input, class Equal = std::equal_to<>> Input unique(Input first, Input last, Equal equal = {}) {
  const snapshot<Input> old(first, last);
  return stdpar::unique_copy(old.begin(), old.end(), first, equal);
}
template <class Input, class Test> Input stable_partition(Input first, Input last, Test test) {
  const snapshot<Input> old(first, last);
  const verdicts found(first, last, test);
  const Input middle = found.copy(true, old, first);
  found.copy(false, old, middle);
  return middle;
}
template <class Input, class Test> Input partition(Input first, Input last, Test test) {
  return stdpar::stable_partition(first, last, test);
}
template <class Input> Input rotate(Input first, Input middle, Input last) {
  const snapshot<Input> old(first, last);
  stdpar::rotate_copy(old.begin(), old.begin() + stdpar::length(first, middle), old.end(), first);
  return first + stdpar::length(middle, last);
}

template <class Output, class Size, class Value> Output construct(Output out, Size size, Value value) {
  const index count = std::max<index>(static_cast<index>(size), 0);
  stdpar::for_indices(count, [out, value](index i) mutable {
    ::new (static_cast<void*>(std::addressof(*(out + i)))) element_of<Output>(value(i));
  });
  return out + count;
}
template <class Input, class Size, class Output> Output uninitialized_copy_n(Input first, Size size, Output out) {
  return stdpar::construct(out, size, stdpar::elements(first));
}
template <class Input, class Output> Output uninitialized_copy(Input first, Input last, Output out) {
  return stdpar::uninitialized_copy_n(first, stdpar::length(first, last), out);
}
template <class Input, class Output> Output uninitialized_move(Input first, Input last, Output out) {
  return stdpar::uninitialized_copy_n(std::make_move_iterator(first), stdpar::length(first, last), out);
}
template <class Output, class Size, class Value> Output uninitialized_fill_n(Output out, Size size, Value value) {
  return stdpar::construct(out, size, [value](index) { return value; });
}
template <class Output, class Value> void uninitialized_fill(Output first, Output last, Value value) {
  stdpar::uninitialized_fill_n(first, stdpar::length(first, last), value);
}
template <class Output, class Size> Output uninitialized_value_construct_n(Output out, Size size) {
  return stdpar::construct(out, size, [](index) { return element_of<Output>(); });
}
template <class Output> void uninitialized_value_construct(Output first, Output last) {
  stdpar::uninitialized_value_construct_n(first, stdpar::length(first, last));
}

} // namespace pcc::stdpar
