// The loads whose values an inspector must be able to trust.
#pragma once

#include "analysis/dependences.hpp"

namespace pcc::parallelise {

/// The loads of global memory that decide what else `slice` reads, whether it traps, or how long it runs. A wrong value
/// from any other load only gives a wrong note.
std::vector<ir::expr> steering_loads(const ir::block& slice);

/// A condition on host values. While it holds, only the dependence test can show that no iteration changes what `load`
/// reads in another.
ir::expr is_suspect(const ir::expr& load, const analysis::dependences& found, const std::vector<analysis::access>& all);

} // namespace pcc::parallelise
