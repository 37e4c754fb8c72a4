// The variables that one iteration may hand to the next.
#pragma once

#include "analysis/effects.hpp"
#include "ir/region.hpp"

namespace pcc::parallelise {

/// Those of `body`. One that is not `started` before the loop is read first only on a path that is never taken.
analysis::variable_set carried_by(const ir::region& r, const ir::block& body, const analysis::variable_set& started);

/// Those of the marked loop, until it is isolated.
analysis::variable_set carried_variables(ir::region& r);

} // namespace pcc::parallelise
