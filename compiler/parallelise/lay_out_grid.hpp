// The loops that stand for the work-items of a pcc::launch.
#pragma once

#include "parallelise/parallel_loop.hpp"

namespace pcc::parallelise {

/// Replaces the region's one loop by a nest over the ids that the kernel asks for, and returns that nest. Fills in the
/// kernel's `grid` and `identity`, and `repeats`. Throws a refusal.
analysis::domain lay_out_grid(ir::region& r, parallel_loop& out);

/// The accesses that read an element and then store to it, with no atomic operation and no barrier to order them.
std::vector<std::size_t> find_plain_updates(const ir::region& r, const std::vector<analysis::access>& accesses);

} // namespace pcc::parallelise
