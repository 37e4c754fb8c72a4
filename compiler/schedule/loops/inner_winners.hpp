// Inner loops that look for the least or the greatest value, and note where it is.
#pragma once

#include "schedule/loops/inner_loops.hpp"

namespace pcc::schedule {

/// Takes each search like `if (x < best) best = x, place = k` out of `rest`, a copy of the loop's body, and adds its
/// variables to `found`. Copies of them each see their iterations in order, and of equal values the earlier wins.
void take_winners(const context& c, variable* index, block& rest, inner_reduction& found);

} // namespace pcc::schedule
