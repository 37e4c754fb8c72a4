// Output that would pass the end of its container is not stored, and the launch then throws.
#pragma once

#include "parallelise/parallel_loop.hpp"

namespace pcc::parallelise {

/// Keeps the loop's stores to `target` within `range`.
void guard_output(ir::region& r, parallel_loop& out, const ir::array* target, const placed_array& range);

} // namespace pcc::parallelise
