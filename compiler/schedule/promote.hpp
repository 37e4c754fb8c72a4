// Accumulators in registers: `c[i][j] += x` in a loop over k becomes a variable, with one load and one store.
#pragma once

#include "schedule/context.hpp"

namespace pcc::schedule {

/// Arrays must not overlap.
void promote_cells(const context& c, block& body);

} // namespace pcc::schedule
