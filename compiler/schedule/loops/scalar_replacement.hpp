// Accumulators in registers: `c[i][j] += x` in a loop over k becomes a variable, with one load and one store.
#pragma once

#include "schedule/loops/nest.hpp"

namespace pcc::schedule {

/// Returns a launch constant that must hold. Arrays must not overlap, either.
expr replace_scalars(const context& c, nest& n);

} // namespace pcc::schedule
