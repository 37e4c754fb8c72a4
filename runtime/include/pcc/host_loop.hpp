// Runs a [[parallel("cpu")]] loop whose body stays C++. Programs do not use it directly.
//
// It comes first in a translated file, ahead of the user's feature macros, so it includes no library header.
#pragma once

#include <pcc/generated.hpp>

PCC_GENERATED_BEGIN
namespace pcc {
namespace detail {

/// One thread's way through the loop.
class worker {
public:
  bool takes_next() {
    const pcc_i64 iteration = position_++;
    if (iteration >= taken_.high) taken_ = pcc_take_iterations();
    return took_last_ = iteration >= taken_.low;
  }

  bool took_last() const { return took_last_; }

  /// From here on no other thread runs what follows its own call of this.
  void finish() { pcc_finish_iterations(); }

private:
  pcc_i64 position_ = 0;
  pcc_range taken_{};
  bool took_last_ = false;
};

template <class T> T zero_like(const T&) { return T(); }

/// One thread's terms may overflow a float or a double where the serial sum does not.
struct wide_sum {
  long double value;

  template <class Term> void operator+=(const Term& term) { value += static_cast<long double>(term); }
  template <class Term> void operator-=(const Term& term) { value -= static_cast<long double>(term); }
  void operator++() { ++value; }
  void operator--() { --value; }
  void operator++(int) { ++value; }
  void operator--(int) { --value; }
};

template <class T> T as_sum(T start) { return start; }
inline wide_sum as_sum(float start) { return {static_cast<long double>(start)}; }
inline wide_sum as_sum(double start) { return {static_cast<long double>(start)}; }

template <class T> void merge_sum(T& variable, T& total, T part) { variable = total += part; }
template <class T> void merge_sum(T& variable, wide_sum& total, wide_sum part) {
  variable = static_cast<T>(total.value += part.value);
}

inline int count_loop_in_order() { return pcc_count_loop_in_order(), 0; }

/// The least and the greatest value of an integer in the loop.
struct interval {
  pcc_i64 least, most;
};

/// An integer that reaches this may have wrapped, and so may be anything.
constexpr pcc_i64 too_large = pcc_i64{1} << 60;
inline interval anything() { return {-too_large, too_large}; }
inline bool is_bounded(interval a) { return a.least > -too_large && a.most < too_large; }
inline interval checked(interval a) { return is_bounded(a) ? a : anything(); }

template <class Integer> interval exactly(Integer value) {
  return checked({static_cast<pcc_i64>(value), static_cast<pcc_i64>(value)});
}
/// Adding a large one subtracts.
inline interval exactly(unsigned value) { return {static_cast<int>(value), value}; }
inline interval unless_negative(interval limit, interval premise) { return premise.least < 0 ? anything() : limit; }
inline interval below(interval limit, pcc_i64 stride) {
  return {0, is_bounded(limit) ? maximum<pcc_i64>(limit.most - 1, 0) / stride : too_large};
}
inline interval operator+(interval a, interval b) {
  return is_bounded(a) && is_bounded(b) ? checked({a.least + b.least, a.most + b.most}) : anything();
}
inline interval operator*(interval a, interval b) {
  pcc_i64 p = 0, q = 0, r = 0, s = 0;
  if (__builtin_mul_overflow(a.least, b.least, &p) || __builtin_mul_overflow(a.least, b.most, &q) ||
      __builtin_mul_overflow(a.most, b.least, &r) || __builtin_mul_overflow(a.most, b.most, &s))
    return anything();
  return checked({minimum(minimum(p, q), minimum(r, s)), maximum(maximum(p, q), maximum(r, s))});
}
/// A factor that turns an exact value into what is left of it in 32 bits.
inline interval one_if_in_32_bits(interval exact) {
  return exact.least >= 0 && exact.most <= __INT_MAX__ ? interval{1, 1} : interval{-2, 2};
}

/// Whether `a + stride * i` and `b + stride * j` differ for all different iterations.
inline bool never_meet(interval a, interval b, interval stride, interval iterations = {0, PCC_NO_LIMIT}) {
  const pcc_i64 step = maximum(stride.most, -stride.most);
  const auto has_multiple = [&](pcc_i64 least, pcc_i64 most) {
    if (step == 0) return least <= 0 && most >= 0;
    const pcc_i64 first = maximum<pcc_i64>((least + step - 1) / step, 1);
    return first <= iterations.most && first * step <= most;
  };
  return iterations.most == 0 || (stride.least == stride.most && !has_multiple(a.least - b.most, a.most - b.least) &&
                                  !has_multiple(b.least - a.most, b.most - a.least));
}

/// The bytes that the loop may use of an array, and the address of its element 0.
struct extent {
  pcc_i64 origin, low, high;
};

template <class T> extent elements_at(T* pointer, interval indices) {
  const pcc_i64 origin = reinterpret_cast<pcc_i64>(pointer), size = sizeof(T);
  const interval offsets = indices * exactly(size);
  return {origin, origin + offsets.least, origin + offsets.most + size};
}
/// Enough to tell whether it points into an allocation, or at its end.
template <class T> extent elements_at(T* pointer) {
  const pcc_i64 origin = reinterpret_cast<pcc_i64>(pointer);
  return {origin, origin - 1, origin + 1};
}
template <class T> extent bytes_of(T& object) { return elements_at(__builtin_addressof(object), {0, 0}); }
template <class Range> extent elements_of(const Range& range) {
  const pcc_i64 origin = reinterpret_cast<pcc_i64>(range.data());
  return {origin, origin, origin + static_cast<pcc_i64>(range.size() * sizeof *range.data())};
}

template <class Range> struct rows {
  const Range& all;
};
template <class Range> rows<Range> rows_of(const Range& range) { return {range}; }

/// A member that the loop's function has no access to.
template <class Member, class Object> const Member& member_at(const Object& object, pcc_i64 offset) {
  return *reinterpret_cast<const Member*>(reinterpret_cast<const char*>(__builtin_addressof(object)) + offset);
}

inline bool are_apart(extent a, extent b) { return minimum(a.high, b.high) <= maximum(a.low, b.low); }
inline bool are_apart_or_same(extent a, extent b) { return a.origin == b.origin || are_apart(a, b); }
template <class Range> bool are_apart(extent a, rows<Range> b) {
  for (const auto& row : b.all)
    if (!are_apart(a, elements_of(row))) return false;
  return true;
}

template <class Loop> void run_on_threads(pcc_host_loop site, const Loop& loop) {
  const auto run = [](const void* original) {
    Loop own = *static_cast<const Loop*>(original);
    worker self;
    own(self);
  };
  pcc_run_on_threads(&site, run, &loop);
}

} // namespace detail
} // namespace pcc
PCC_GENERATED_END
