// The variables that outlive an iteration of the marked loop, as a reducer.
#pragma once

#include "parallelise/reduce/reducing_loop.hpp"

namespace pcc::parallelise {

/// `starts` has the variables that have a value before the loop, and `results` those that are read after it. Rewrites
/// `body` to keep what the combining needs. Throws a refusal for a variable that is no reduction.
scalar_reductions reduce_variables(ir::region& r, ir::block& body, const value_map& starts,
                                   const std::set<const ir::variable*>& results);

} // namespace pcc::parallelise
