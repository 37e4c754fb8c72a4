/* What a compiled checked variant needs: the operations and services that an interpreted one has. Programs do not use
 * it directly. */
#ifndef PCC_CHECKED_H
#define PCC_CHECKED_H

#include <pcc/generated.h>

/* NOLINTBEGIN(modernize-*,bugprone-macro-parentheses): this header is C. */
PCC_GENERATED_BEGIN

enum { PCC_SERVICE_ARGUMENTS = 5 };

PCC_HELPER pcc_i64 pcc_serve(pcc_checked_run* run, pcc_i64 service, pcc_i64 a, pcc_i64 b, pcc_i64 c, pcc_i64 d,
                             pcc_i64 e) {
  const pcc_i64 arguments[PCC_SERVICE_ARGUMENTS] = {a, b, c, d, e};
  return pcc_serve_check(run, (int)service, arguments);
}

PCC_HELPER pcc_i64 pcc_check_offset(pcc_checked_run* run, pcc_i64 service, pcc_i64 site, pcc_i64 offset, pcc_i64 size,
                                    pcc_i64 bytes, pcc_i64 who) {
  if (offset < 0 || offset > bytes - size)
    pcc_serve(run, service, site, offset, size, bytes, who), __builtin_unreachable();
  return offset;
}

#define PCC_DEFINE_CHECKED(name, type)                                                                                 \
  PCC_HELPER type pcc_checked_load_##name(const pcc_window* windows, pcc_i64 site, pcc_i64 offset, pcc_i64 who) {      \
    const pcc_window* way = windows + site;                                                                            \
    if ((pcc_u64)offset - (pcc_u64)way->low < way->count) return pcc_read_##name((pcc_i64)(way->base + offset));       \
    return pcc_from_slot_##name(way->load(way->state, offset, who, 0));                                                \
  }                                                                                                                    \
  PCC_HELPER pcc_i64 pcc_checked_store_##name(const pcc_window* windows, pcc_i64 site, pcc_i64 offset, pcc_i64 who,    \
                                              type value) {                                                            \
    windows[site].store(windows[site].state, offset, who, pcc_to_slot_##name(value));                                  \
    return 0;                                                                                                          \
  }
PCC_FOR_EACH_SCALAR(PCC_DEFINE_CHECKED)

PCC_GENERATED_END
/* NOLINTEND(modernize-*,bugprone-macro-parentheses) */

#endif
