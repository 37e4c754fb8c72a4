// Keeps plain memory on the device from one launch to the next.
//
// A function that launches more than once holds that memory from its first launch to its last. Each host statement
// in between first announces what it touches, or brings everything back if that cannot be told. Functions that launch
// do the same throughout, so that they can be called while memory is held.
#pragma once

#include "frontend/site.hpp"

namespace pcc::frontend {

/// Must be the last edit. Returns whether the source now needs <pcc/holding.hpp>.
bool hoist_transfers(const found_loops& found, site_context& context);

} // namespace pcc::frontend
