// Which accesses a dependence test marks, and the part of the loop that leads to them.
#pragma once

#include "analysis/dependences.hpp"
#include "parallelise/inspect/dependence_test.hpp"

namespace pcc::parallelise {

/// Nothing if an address or a guard depends on `accumulators`, or on what the loop stores behind pointers that it
/// loads.
std::optional<dependence_test> slice_dependence_test(ir::region& r, const analysis::dependences& found,
                                                     const std::vector<analysis::access>& all,
                                                     const std::vector<ir::accumulator>& accumulators);

} // namespace pcc::parallelise
