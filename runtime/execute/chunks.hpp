// Running a loop whose data is more than the device holds.
#pragma once

#include "execute/loop.hpp"

namespace pcc::runtime {

/// Runs ranges of its iterations one after another, each on just its own part of the data. Throws pcc::error if one
/// iteration needs too much. Sets `has_effects` once the loop can no longer run elsewhere.
void run_in_chunks(const loop& whole, device& target, bool& has_effects);

/// Only throws that error.
void check_chunks(const loop& whole, device& target);

} // namespace pcc::runtime
