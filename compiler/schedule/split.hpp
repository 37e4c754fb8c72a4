// Long inner reductions of few iterations, cut into chunks that run as iterations of their own.
#pragma once

#include "schedule/nest.hpp"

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

std::optional<split_nest> split_reduction(context& c, const nest& n);

} // namespace pcc::schedule
