// Linked structures that only the loop itself can walk, as a ray finds its way through a scene.
#pragma once

#include "ir/region.hpp"

namespace pcc::parallelise {

/// Where the loop only reads behind the pointers that it loads, and no inspector can follow them, it reads a copy
/// instead. An iteration that misses something there aborts, and the runtime fetches it. Returns whether that is so.
bool fetch_on_demand(ir::region& r);

} // namespace pcc::parallelise
