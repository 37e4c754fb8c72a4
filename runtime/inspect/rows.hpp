// What a loop reaches through the pointers that it loads: a vector of vectors, T**, a struct that points at arrays.
#pragma once

#include "inspect/memo.hpp"

#include <optional>

namespace pcc::runtime {

struct rows_call {
  pcc_call& call; ///< Its last two arrays and accesses stand for the rows, and are not filled in.
  void (*gather)(const pcc_frame*, pcc_i64, pcc_i64, pcc_touches*);
  int slot_count;
  bool tests_iterations;

  [[nodiscard]] question asked() const { return question_of(call, slot_count, PCC_ARRAY_GATHERING); }
};

struct reached_rows {
  range_set all, written;
  const char* obstacle = nullptr; ///< Why the loop must run in order.
};

/// Runs `gather`, unless nothing that it reads has changed. If the answer is only `optional`, gives null where
/// finding it would take longer than the loop.
std::shared_ptr<const reached_rows> find_rows(const rows_call& loop, bool optional);

/// An estimate from the first iterations.
struct rows_sample {
  double bytes = 0;          ///< Of the whole loop.
  bool is_scattered = false; ///< Its rows are short, and lie apart or are written.
};
rows_sample sample_rows(const rows_call& loop);

/// Adds all that `gather` reads. Returns false if the witness cannot watch it.
bool watch_sources(const pcc_call& call, const reached_rows& rows, witness& sources);

/// Whether the rows and the loop's other arrays or scalars overlap, with a write on either side.
bool meets_other_data(pcc_call& call, const reached_rows& rows);

/// Bytes that hold all that the accesses with this flag reach, as far as that shows without an inspector.
std::optional<range_set> bound_of_accesses(const pcc_call& call, int flag);

/// Makes the host's copy current. `flags` holds PCC_READS, and maybe PCC_WRITES.
void acquire_rows_on_host(const range_set& rows, int flags);

} // namespace pcc::runtime
