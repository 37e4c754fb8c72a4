// What the site of a marked loop needs, and its inspectors. Programs do not use it directly.
//
// It comes first in a translated file, ahead of the user's feature macros, so it includes no library header.
#pragma once

#include "checked.hpp"

PCC_GENERATED_BEGIN
namespace pcc::detail {

PCC_INLINE pcc_i64 to_integer(const void* pointer) { return reinterpret_cast<pcc_i64>(pointer); }
PCC_INLINE void* to_pointer(pcc_i64 address) { return reinterpret_cast<void*>(address); } // NOLINT(*-int-to-ptr)

/// For memory that is current on the host.
template <class Type> PCC_INLINE Type read_local(pcc_i64 address) {
  Type value;
  __builtin_memcpy(&value, to_pointer(address), sizeof value);
  return value;
}

PCC_INLINE void widen(pcc_range& range, pcc_i64 low, pcc_i64 high) {
  const bool empty = range.low >= range.high;
  range = {empty ? low : minimum(range.low, low), empty ? high : maximum(range.high, high)};
}

/// For a loop that writes no row, so that it does not matter which iteration reads one.
struct joined_reads {
  pcc_touches* touches;
  pcc_range pending;

  void add(pcc_i64 low, pcc_i64 high) {
    if (low > pending.high || high < pending.low) report();
    widen(pending, low, high);
  }
  void report() {
    if (pending.low < pending.high) pcc_touch(touches, 0, pending.low, pending.high, PCC_READS);
    pending = {0, 0};
  }
};

/// The first byte of an element of a parameter pack. Another instantiation's pack may be shorter.
template <class... Type> PCC_INLINE const char& pack_element(unsigned place, const Type&... all) {
  const void* const addresses[] = {__builtin_addressof(all)..., ""};
  return *static_cast<const char*>(addresses[minimum<unsigned>(place, sizeof...(Type))]);
}

/// How many of the calling thread's next loops have run already, fused with one before them.
inline int& loops_ahead() {
  static __thread int count = 0;
  return count;
}
PCC_INLINE bool ran_fused(int launched, int followers) { return launched != 0 && (loops_ahead() = followers) > 0; }
PCC_INLINE bool ran_already() {
  if (loops_ahead() <= 0) return false;
  --loops_ahead();
  return true;
}

/// A variable that is declared between fused loops gets the value that their kernel left in a copy of it.
inline pcc_slot& early_value(int number) {
  static __thread pcc_slot values[PCC_MAX_EARLY_VALUES];
  return values[number];
}
template <class Type> PCC_INLINE void keep_early(Type copy, int number) { early_value(number) = to_slot(copy); }
template <class Type> PCC_INLINE void take_early(Type& variable, int number) {
  if (loops_ahead() > 0) variable = from_slot<Type>(early_value(number));
}
template <class Type> PCC_INLINE void take_early(const Type& /*constant*/, int /*number*/) {}

/// What a loop's site falls back on if the translator did not meet it with these types.
template <pcc_u64... Numbers> struct unknown_site {
  static_assert(sizeof...(Numbers) == 0, "pcc and the host compiler disagree about the types that this parallel loop "
                                         "uses: give both the same macros and flags");
};

} // namespace pcc::detail
PCC_GENERATED_END
