// Devices have no recursion. Functions that call each other become one loop, with a stack for each thread.
#pragma once

#include "ir/function.hpp"
#include "ir/region.hpp"

namespace pcc::parallelise {

/// It has the region's symbols, and shares nothing with its callers but memory.
struct recursive_function {
  std::shared_ptr<const ir::function> name; ///< what a call of it has as its callee
  std::vector<ir::variable*> parameters;    ///< the body does not assign them
  ir::block body;
  std::set<const ir::array*> frame; ///< the thread arrays that exist while it makes a call
};

/// Code that calls the first of `functions`. If the stack overflows, it aborts the scope `iteration`.
ir::block remove_recursion(ir::region& r, std::vector<recursive_function> functions,
                           const std::vector<ir::expr>& arguments, int iteration, const ir::location& where);

} // namespace pcc::parallelise
