// Stencils and filters that are written as short loops over their points.
#pragma once

#include "schedule/loops/nest.hpp"

namespace pcc::schedule {

/// Writes out such loops, so that the schedules see which loads neighbouring iterations share. Returns whether it
/// did.
bool unroll_taps(nest& n);

} // namespace pcc::schedule
