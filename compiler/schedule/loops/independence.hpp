// Questions about one iteration of a nest that its strides alone cannot settle, put to the dependence analysis.
// Each answer is a launch constant under which the claim holds, or null if it is unknown or unlikely.
#pragma once

#include "schedule/loops/nest.hpp"

namespace pcc::schedule {

/// No iteration of `loop` touches memory that another iteration writes.
expr iterations_never_meet(const context& c, const std::vector<axis>& axes, const ir::counted_loop& loop);

/// The accesses at this offset share no byte with the iteration's other accesses.
expr is_touched_alone(const context& c, const nest& n, const array* a, const expr& offset);

} // namespace pcc::schedule
