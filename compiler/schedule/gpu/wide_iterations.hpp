// 16-byte loads for an inner loop that starts anywhere in its arrays, such as a row of a sparse matrix.
#pragma once

#include "schedule/loops/context.hpp"

namespace pcc::schedule {

struct wide_iterations {
  block body;
  expr condition; ///< a test for the plan
};

/// The share of `loop` for one `member` of a team of `size`, four iterations at a time. The loads may reach outside the
/// loop's range, but never past the 16-byte line that holds its end, which a device always has whole.
std::optional<wide_iterations> in_wide_iterations(context& c, const ir::counted_loop& loop, const expr& count,
                                                  const expr& member, const expr& size);

} // namespace pcc::schedule
