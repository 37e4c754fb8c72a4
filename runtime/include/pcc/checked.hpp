// What the checked variant of a kernel needs. Programs do not use it directly.
//
// That variant runs on one thread before the real launch. Its stores go to the checker, so the program's memory does
// not change. `who` is the number of an iteration or, where work-items cooperate, that of a work-item in its group. The
// functions throw pcc::error for the first fault.
#pragma once

#include "generated.hpp"

// NOLINTBEGIN(modernize-*,performance-enum-size): this part is C.
extern "C" {

enum pcc_site_flags {
  PCC_SITE_WRITES = 1,
  PCC_SITE_ATOMIC = 2,
  PCC_SITE_ORDERS = 4, // an atomic operation through which one iteration may hand data to another
  PCC_SITE_SHUFFLES = 8,
  // The flags hold a multiple of this. Atomic operations with different ones, other than 0, do not commute.
  PCC_SITE_KIND = 16
};

// An access, a barrier or a shuffle.
typedef struct pcc_site {
  const char* file;
  int line;
  const char* name;
  int array;     // one of the call's, or after those a local one; otherwise -1
  int size;      // of the access, in bytes
  int alignment; // of its offset
  int element;   // bytes in an element
  int flags;
} pcc_site;

// The way in for one access. The `count` offsets from `low` on need no check, and can be read in place.
typedef struct pcc_window {
  const char* base;
  pcc_i64 low;
  pcc_u64 count;
  void* state;
  pcc_slot (*load)(void* state, pcc_i64 offset, pcc_i64 who, pcc_slot unused);
  pcc_slot (*store)(void* state, pcc_i64 offset, pcc_i64 who, pcc_slot value);
} pcc_window;

// Messages call iteration k `counter` = first + k * step, if `step` is not 0. Returns a window for each site.
PCC_API const pcc_window* pcc_check_start(pcc_checker* checker, const pcc_site* sites, int count, const char* counter,
                                          pcc_i64 first, pcc_i64 step);
PCC_API int pcc_check_local_array(pcc_checker* checker, int array, pcc_i64 bytes);
PCC_API void* pcc_check_scratch(pcc_checker* checker, pcc_i64 bytes);

PCC_API void pcc_check_outside(pcc_checker* checker, int site, pcc_i64 offset, pcc_i64 bytes, pcc_i64 who);

// The next work-group starts; a work-item gets to a barrier; all that will get there have.
PCC_API int pcc_check_group(pcc_checker* checker);
PCC_API int pcc_check_arrival(pcc_checker* checker, pcc_i64 who);
PCC_API int pcc_check_barrier(pcc_checker* checker, int site);
}
// NOLINTEND(modernize-*,performance-enum-size)

PCC_GENERATED_BEGIN
namespace pcc::detail {

template <class T> PCC_INLINE T checked_load(const pcc_window* site, pcc_i64 offset, pcc_i64 who) {
  if (static_cast<pcc_u64>(offset) - static_cast<pcc_u64>(site->low) >= site->count)
    return from_slot<T>(site->load(site->state, offset, who, 0));
  T value;
  __builtin_memcpy(&value, site->base + offset, sizeof value);
  return value;
}

template <class T> PCC_INLINE int checked_store(const pcc_window* site, pcc_i64 offset, pcc_i64 who, T value) {
  site->store(site->state, offset, who, to_slot(value));
  return 0;
}

/// For an array of so many `bytes` that nobody else can reach. Returns `offset`.
PCC_INLINE pcc_i64 checked_offset(pcc_checker* checker, int site, pcc_i64 offset, int size, pcc_i64 bytes,
                                  pcc_i64 who) {
  if (offset < 0 || offset > bytes - size) pcc_check_outside(checker, site, offset, bytes, who);
  return offset;
}

} // namespace pcc::detail
PCC_GENERATED_END
