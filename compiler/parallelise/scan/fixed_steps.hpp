// Proving at translation time that a counter gives each iteration a place of its own.
#pragma once

#include "parallelise/scan/slopes.hpp"

namespace pcc::parallelise {

/// Iteration by iteration, the accesses fill the bytes that lie between `origin` and its value for the next.
struct fixed_steps {
  ir::expr origin;          ///< in terms of the counter and of host values
  std::int64_t longest = 0; ///< in bytes, and negative for output that goes downwards
};

/// Follows each path through a body in which no inner loop moves the counter or touches `target`.
std::optional<fixed_steps> find_fixed_steps(const ir::region& r, const ir::block& body, ir::variable* counter,
                                            const ir::array* target);

} // namespace pcc::parallelise
