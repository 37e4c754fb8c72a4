/* What the site of a marked loop needs in C and in C++, and its inspectors. Programs do not use it directly. */
#ifndef PCC_SITE_H
#define PCC_SITE_H

#include <pcc/checked.h>
#include <pcc/unfinished.h>

/* NOLINTBEGIN(modernize-*): this header is C. */
PCC_GENERATED_BEGIN

/* What an inspector does with the bytes from `low` up to `high`. All return 0. */
PCC_HELPER int pcc_note_range(pcc_range* range, pcc_i64 low, pcc_i64 high) {
  range->low = pcc_minimum_i64(range->low, low);
  range->high = pcc_maximum_i64(range->high, high);
  return 0;
}
PCC_HELPER int pcc_note_touch(pcc_touches* touches, pcc_i64 iteration, int kind, pcc_i64 low, pcc_i64 high) {
  pcc_touch(touches, iteration, low, high, kind);
  return 0;
}

PCC_HELPER void pcc_widen(pcc_range* range, pcc_i64 low, pcc_i64 high) {
  if (range->low < range->high) pcc_note_range(range, low, high);
  else range->low = low, range->high = high;
}

/* For a loop that writes no row, so that it does not matter which iteration reads one. */
PCC_HELPER void pcc_report_reads(pcc_touches* touches, pcc_range* pending) {
  if (pending->low < pending->high) pcc_touch(touches, 0, pending->low, pending->high, PCC_READS);
  pending->low = pending->high = 0;
}
PCC_HELPER int pcc_note_read(pcc_touches* touches, pcc_range* pending, pcc_i64 low, pcc_i64 high) {
  if (low > pending->high || high < pending->low) pcc_report_reads(touches, pending);
  pcc_widen(pending, low, high);
  return 0;
}

/* A slot for a text holds its address, or its place in the record, negated. */
PCC_HELPER pcc_i64 pcc_text_at(const pcc_slot* record, pcc_i64 slot) {
  return slot < 0 ? (pcc_i64)record - slot : slot;
}

/* How many of the calling thread's next loops have run already, fused with one before them. */
static __thread int pcc_loops_ahead __attribute__((unused));
PCC_HELPER int pcc_ran_fused(int launched, int followers) { return launched && (pcc_loops_ahead = followers) > 0; }
PCC_HELPER int pcc_ran_already(void) { return pcc_loops_ahead > 0 ? pcc_loops_ahead-- : 0; }

/* A variable that is declared between fused loops gets the value that their kernel left in a copy of it. */
static __thread pcc_slot pcc_early_values[PCC_MAX_EARLY_VALUES] __attribute__((unused));
PCC_HELPER void pcc_keep_early(const void* copy, __SIZE_TYPE__ size, int number) {
  __builtin_memcpy(pcc_early_values + number, copy, size);
}
PCC_HELPER void pcc_take_early(const void* variable, __SIZE_TYPE__ size, int number) {
  if (pcc_loops_ahead > 0) __builtin_memcpy((void*)variable, pcc_early_values + number, size);
}

PCC_GENERATED_END
/* NOLINTEND(modernize-*) */

#endif
