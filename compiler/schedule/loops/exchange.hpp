// Combining the values of several work-items, and handing a reduction's result to the host.
#pragma once

#include "schedule/loops/context.hpp"

namespace pcc::schedule {

/// Combines `state` over each team of 2^`levels` neighbouring work-items, as a tree. The team's first work-item always
/// has the values of its predecessors on the left; if `combine` commutes, the others get the same result. Every
/// work-item of the group must get here.
block combine_team(context& c, const std::vector<ir::accumulator>& state, const block& combine, const expr& levels,
                   int group_size);

/// Sets the kernel's accumulators to their identities.
block start_accumulators(const context& c);

/// Stores the kernel's accumulators as this partial result.
block store_partial(const context& c, const expr& record);

/// `body` with all that the kernel's accumulators need around it, in a work-group of this size, or of `actual_size` if
/// only the launch knows that smaller power of two.
block reduce_over_group(context& c, block body, int group_size, const expr& actual_size = nullptr);

} // namespace pcc::schedule
