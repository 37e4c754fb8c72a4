// Atomic updates gathered close to the thread, and passed on once.
#pragma once

#include "schedule/loops/nest.hpp"

namespace pcc::schedule {

/// Gives each work-group (`local`) or each task (`thread`) a copy of the first bins of every array that the nest only
/// updates. Updates of other bins go to the array as before, so the number of bins need not be known.
/// A task's copy grows as it misses.
std::optional<nest> with_private_bins(context& c, const nest& n, ir::space where, int group_size = 1);

} // namespace pcc::schedule
