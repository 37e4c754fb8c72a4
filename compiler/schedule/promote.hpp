// Accumulators in registers: `c[i][j] += x` in a loop over k becomes a variable, with one load and one store.
#pragma once

#include "schedule/nest.hpp"

namespace pcc::schedule {

/// Returns a launch constant that must hold. Arrays must not overlap, either.
expr promote_cells(const context& c, nest& n);

} // namespace pcc::schedule
