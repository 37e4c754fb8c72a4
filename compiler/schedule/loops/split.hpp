// Long inner reductions of few iterations, cut into chunks that run as iterations of their own.
#pragma once

#include "schedule/loops/nest.hpp"

namespace pcc::schedule {

/// A body of the form: statements that only compute, one loop that only reduces, and anything without a loop.
struct single_loop {
  block before;
  ir::counted_loop loop; ///< its count is a launch constant
  block after;
};

std::optional<single_loop> as_single_loop(const context& c, const nest& n);

struct split_nest {
  nest chunks; ///< leaves the result of each chunk in the scratch memory
  nest totals;
  expr chunk_count, scratch_bytes;
  bool by_columns = false; ///< neighbouring iterations read neighbouring addresses
};

/// So many chunks that there are about `wanted` in the whole nest, unless they would be shorter than `shortest`.
struct chunking {
  std::int64_t wanted = 1, shortest = 1;
};

/// The first rule is for sums down columns, and the second for anything else.
std::optional<split_nest> split_reduction(context& c, const nest& n, chunking for_columns, chunking for_rows);

} // namespace pcc::schedule
