// The marked loops of which --stdpar makes the standard's algorithms. Programs do not use them directly.
//
// A parallel policy is the program's word that the calls for different elements are independent. Where the translator
// refuses one of these loops, it warns and leaves it to the host.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace pcc::stdpar {

using index = std::ptrdiff_t;

template <class Iterator> using element_of = typename std::iterator_traits<Iterator>::value_type;

template <class Type>
inline constexpr bool is_plain = std::is_trivially_copy_constructible_v<Type> && std::is_trivially_destructible_v<Type>;
template <class Iterator, class...> inline constexpr bool has_plain_elements = is_plain<element_of<Iterator>>;

#ifdef __cpp_lib_ranges
template <class Iterator> inline constexpr bool is_contiguous = std::contiguous_iterator<Iterator>;
#else
template <class Iterator>
inline constexpr bool is_contiguous =
    std::is_pointer_v<Iterator> || (!std::is_same_v<element_of<Iterator>, bool> &&
                                    std::is_same_v<Iterator, typename std::vector<element_of<Iterator>>::iterator>);
#endif

template <class Iterator> index length(Iterator first, Iterator last) { return static_cast<index>(last - first); }

/// The function that gives element `i`.
template <class Iterator> auto elements(Iterator first) {
  return [first](index i) mutable -> decltype(auto) { return *(first + i); };
}

/// Room for plain elements. Nothing is written to it on the host, so a device need not fetch it.
template <class Type> class temporary {
public:
  explicit temporary(index count)
      : count_(static_cast<std::size_t>(count)), start_(std::allocator<Type>().allocate(count_)) {}
  temporary(const temporary&) = delete;
  temporary& operator=(const temporary&) = delete;
  ~temporary() { std::allocator<Type>().deallocate(start_, count_); }

  [[nodiscard]] Type* begin() const { return start_; }

private:
  std::size_t count_;
  Type* start_;
};

template <class Action> void for_indices(index count, Action action) {
  [[pcc::parallel("independent")]] for (index i = 0; i < count; ++i)
    action(i);
}

/// Returns the end of the output.
template <class Output, class Value> Output tabulate(index count, Output out, Value value) {
  [[pcc::parallel("independent")]] for (index i = 0; i < count; ++i)
    *(out + i) = value(i);
  return out + std::max<index>(count, 0);
}

/// `count` if there is none.
template <class Test> index first_index(index count, Test test) {
  [[pcc::parallel("independent")]] for (index i = 0; i < count; ++i)
    if (test(i)) return i;
  return count;
}

/// -1 if there is none.
template <class Test> index last_index(index count, Test test) {
  return count - 1 - stdpar::first_index(count, [count, test](index i) mutable { return test(count - 1 - i); });
}

template <class Sum, class Value> Sum add_up(index count, Sum sum, Value value) {
  [[pcc::parallel("independent")]] for (index i = 0; i < count; ++i)
    sum = static_cast<Sum>(sum + static_cast<Sum>(value(i)));
  return sum;
}

/// Copies the elements whose indices pass the test, and returns the end of the output.
template <class Input, class Output, class Test> Output filter(index count, Input first, Output out, Test test) {
  index kept = 0;
  [[pcc::parallel("independent")]] for (index i = 0; i < count; ++i)
    if (test(i)) *(out + kept++) = *(first + i);
  return out + kept;
}

/// The first index below `count` at which `holds` is false. It must be true before that, and false after.
template <class Index, class Test> Index partition_index(Index count, Test holds) {
  Index low = 0;
  while (low < count) {
    const Index middle = low + ((count - low) >> 1);
    if (holds(middle)) low = middle + 1;
    else count = middle;
  }
  return low;
}

} // namespace pcc::stdpar
