// What the code that launches a marked loop needs. Programs do not use it directly.
//
// It comes first in a translated file, ahead of the user's feature macros, so it includes no library header.
#pragma once

#include "checked.hpp"

PCC_GENERATED_BEGIN
namespace pcc::detail {

PCC_INLINE pcc_i64 to_integer(const void* pointer) { return reinterpret_cast<pcc_i64>(pointer); }
PCC_INLINE void* to_pointer(pcc_i64 address) { return reinterpret_cast<void*>(address); } // NOLINT(*-int-to-ptr)

/// For a variable that no pointer can reach, and so no device can hold.
template <class Type> PCC_INLINE Type read_local(pcc_i64 address) {
  Type value;
  __builtin_memcpy(&value, to_pointer(address), sizeof value);
  return value;
}

template <class Type> PCC_INLINE Type read_uniform(pcc_i64 address, bool guarded) {
  Type value;
  pcc_read(&value, to_pointer(address), sizeof value, guarded);
  return value;
}

PCC_INLINE void check_uniform(const pcc_array& array, pcc_i64 address, int size, const char* file, int line) {
  const pcc_i64 offset = address - to_integer(array.base);
  if (offset < 0 || offset > array.extent - size) pcc_throw_outside(&array, offset, file, line);
}

/// The loop may never have assigned the variable, and then another thread may own it.
template <class Type> PCC_INLINE void write_uniform(pcc_i64 address, Type value, Type before) {
  if (to_slot(value) != to_slot(before)) pcc_write(to_pointer(address), &value, sizeof value);
}

PCC_INLINE void measure_box(pcc_access& access) { pcc_measure(&access, nullptr, 0); }
template <int Count> PCC_INLINE void measure(pcc_access& access, const pcc_constraint (&constraints)[Count]) {
  pcc_measure(&access, constraints, Count);
}

/// Widens `all`, which keeps its strides, until each of its iterations holds what `part` touches in that iteration.
inline void join(pcc_access& all, pcc_access part) {
  if (part.low >= part.high) return;
  const bool is_first = all.low >= all.high;
  all.flags |= part.flags & PCC_GUARDED;
  all.low = is_first ? part.low : minimum(all.low, part.low);
  all.high = is_first ? part.high : maximum(all.high, part.high);
  for (int d = 0; d < all.rank; ++d) {
    pcc_dimension &whole = all.dimensions[d], &own = part.dimensions[d];
    whole.first = is_first ? own.first : minimum(whole.first, own.first);
    whole.last = is_first ? own.last : maximum(whole.last, own.last);
    own.stride -= whole.stride;
  }
  measure_box(part);
  const pcc_i64 far = 1LL << 56;
  if (part.low >= part.high || part.low < -far || part.high > far) all.flags &= ~PCC_STRIDED;
  if ((all.flags & PCC_STRIDED) == 0) return;
  const pcc_i64 end = is_first ? part.high : maximum(all.offset + all.width, part.high);
  all.offset = is_first ? part.low : minimum(all.offset, part.low);
  all.width = end - all.offset;
}

/// A guard on data is taken to keep an unsigned 32-bit index from wrapping below zero: no array is that long.
PCC_INLINE bool is_outside(const pcc_access& range, pcc_i64 least, pcc_i64 most) {
  const bool guarded = (range.flags & PCC_GUARDED) != 0 && most == 0xFFFFFFFFLL;
  return range.low < range.high && ((range.low < least && !guarded) || range.high - 1 > most);
}

PCC_INLINE void limit(pcc_call& call, int independent_loops, const char* reason) {
  if (independent_loops >= call.independent_loops) return;
  call.independent_loops = independent_loops;
  call.obstacle = reason;
}

PCC_INLINE void unbound(pcc_access& access) {
  access.flags = (access.flags & ~(PCC_STRIDED | PCC_DENSE | PCC_GUARDED)) | PCC_UNBOUNDED;
}

PCC_INLINE void unbound_if_outside(pcc_access& access, const pcc_access& range, pcc_i64 least, pcc_i64 most) {
  if (range.low < range.high && (range.low < least || range.high - 1 > most)) unbound(access);
}

/// For a call whose offsets are wrong, since an index wraps around. The loop runs in order, and may go anywhere.
PCC_INLINE void distrust(pcc_call& call, const char* reason) {
  limit(call, 0, reason);
  for (int k = 0; k < call.access_count; ++k) {
    unbound(call.accesses[k]);
    call.accesses[k].flags &= ~PCC_INSPECTABLE;
  }
}

/// Whether several work-items are sure to reach one element, or may reach the `only` one.
PCC_INLINE bool is_shared(const pcc_access& access, int collapsed_loops, bool only) {
  bool repeats = false;
  for (int d = 0; d < minimum(collapsed_loops, access.rank); ++d)
    repeats |= access.dimensions[d].stride == 0 && access.dimensions[d].first < access.dimensions[d].last;
  return repeats && access.low < access.high && (only || (access.flags & PCC_DENSE) != 0);
}

/// Each starts at a multiple of 16 bytes. A negative size leaves a negative sum.
PCC_INLINE void add_local_array(pcc_grid& grid, pcc_i64 bytes) {
  grid.local_bytes =
      minimum(bytes, grid.local_bytes) < 0 ? -1 : grid.local_bytes + (minimum(bytes, 1LL << 56) + 15) / 16 * 16;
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

/// Owns the record of a scratch array for one launch.
struct record {
  void* start = nullptr;
  pcc_i64 bytes = 0;

  record() = default;
  record(const record&) = delete;
  record& operator=(const record&) = delete;
  ~record() { pcc_close_record(start, bytes); }

  pcc_i64 open(pcc_i64 wanted) { return to_integer(start = pcc_open_record(bytes = wanted)); }
};

/// Gives a kernel its values for the present pass.
struct bin_passes : pcc_passes {
  bin_passes(pcc_bins* all, int size, bool has_first, bool may_spoil) : pcc_passes{all, size, has_first, may_spoil} {}
  bin_passes(const bin_passes&) = delete;
  bin_passes& operator=(const bin_passes&) = delete;
  ~bin_passes() noexcept(false) { pcc_end_passes(this); }

  pcc_i64 now() const { return number == 0 ? PCC_LAST_PASS : number; }
  pcc_i64 are_void() const { return number == 0 || has_no_winners != 0; }
  pcc_i64 low(pcc_i64 k) const { return bins[k].low; }
  pcc_i64 raised(pcc_i64 k) const { return to_integer(bins[k].raised); }
  pcc_i64 earlier(pcc_i64 k) const { return to_integer(bins[k].earlier); }
  pcc_i64 raised_bytes(pcc_i64 k) const { return bins[k].raised ? bins[k].bytes : 0; }
  pcc_i64 earlier_bytes(pcc_i64 k) const { return bins[k].earlier ? bins[k].bytes : 0; }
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
