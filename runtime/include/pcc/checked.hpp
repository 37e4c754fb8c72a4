// What a compiled checked variant needs. Programs do not use it directly.
//
// It comes first in a translated file, ahead of the user's feature macros, so it includes no library header.
#pragma once

#include "generated.hpp"

PCC_GENERATED_BEGIN
namespace pcc::detail {

/// The same operations and services as an interpreted variant has.
struct checked_calls {
  pcc_checked_run* run;
  const pcc_window* windows;

  template <int Service, class... Integer> PCC_INLINE pcc_i64 serve(Integer... each) {
    const pcc_i64 arguments[] = {each..., 0};
    return pcc_serve_check(run, Service, arguments);
  }

  template <class T> PCC_INLINE T checked_load(pcc_i64 site, pcc_i64 offset, pcc_i64 who) const {
    const pcc_window& way = windows[site];
    if (static_cast<pcc_u64>(offset) - static_cast<pcc_u64>(way.low) >= way.count)
      return from_slot<T>(way.load(way.state, offset, who, 0));
    T value;
    __builtin_memcpy(&value, way.base + offset, sizeof value);
    return value;
  }

  template <class T> PCC_INLINE pcc_i64 checked_store(pcc_i64 site, pcc_i64 offset, pcc_i64 who, T value) const {
    windows[site].store(windows[site].state, offset, who, to_slot(value));
    return 0;
  }

  template <int Service>
  PCC_INLINE pcc_i64 check_offset(pcc_i64 site, pcc_i64 offset, pcc_i64 size, pcc_i64 bytes, pcc_i64 who) {
    if (offset < 0 || offset > bytes - size) serve<Service>(site, offset, size, bytes, who), __builtin_unreachable();
    return offset;
  }
};

} // namespace pcc::detail
PCC_GENERATED_END
