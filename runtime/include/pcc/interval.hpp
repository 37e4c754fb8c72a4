// The least and the greatest value of an index in a host loop. Programs do not use it directly.
//
// It comes first in a translated file, ahead of the user's feature macros, so it includes no library header.
#pragma once

#include "generated.hpp"

PCC_GENERATED_BEGIN
namespace pcc {
namespace detail {

/// In floating point, which is exact for any index that memory can have, and does not overflow beyond.
struct interval {
  double low, high;

  [[nodiscard]] interval and_up_to(interval other) const {
    return {minimum(low, other.low), maximum(high, other.high)};
  }

  /// As an integer of so many bits, in which a value that does not fit may come out as any other.
  [[nodiscard]] interval in_bits(int bits, bool is_signed) const {
    const auto count = static_cast<double>(1LL << bits);
    const interval all = is_signed ? interval{-count / 2, count / 2 - 1} : interval{0, count - 1};
    return low >= all.low && high <= all.high ? *this : all;
  }

  /// These rows, and those that an index reaches by leaving a row of this length.
  [[nodiscard]] interval running_on(interval columns, double length) const {
    return {columns.low < 0 ? low + columns.low / length - 1 : low,
            columns.high >= length ? high + columns.high / length + 1 : high};
  }

  friend interval operator+(interval a, interval b) { return {a.low + b.low, a.high + b.high}; }
  friend interval operator-(interval a, interval b) { return {a.low - b.high, a.high - b.low}; }
  friend interval operator*(interval a, interval b) { return a.times(b.low).and_up_to(a.times(b.high)); }

  [[nodiscard]] interval times(double factor) const {
    return {minimum(low * factor, high * factor), maximum(low * factor, high * factor)};
  }
};

// One piece of source serves all the instantiations of a template, so this takes any type.
template <class Type> auto just(Type value, int) -> decltype(static_cast<pcc_i64>(value), interval()) {
  const auto number = static_cast<double>(static_cast<pcc_i64>(value));
  return {number, number};
}
template <class Type> interval just(const Type&, long) { return {}; }

} // namespace detail
} // namespace pcc
PCC_GENERATED_END
