// Vector forms of the loops inside one iteration, such as the sum over a row of a matrix.
#pragma once

#include "schedule/loops/context.hpp"

namespace pcc::schedule {

/// Returns whether it gave any loop vectors. Arrays must not overlap.
bool vectorise_inner_loops(context& c, block& body, const variable_set& live_at_end = {});

} // namespace pcc::schedule
