// Branches that only work out one value, as `a || f(x)` and `<=>` on tuples do.
#pragma once

#include "ir/stmt.hpp"

#include <set>

namespace pcc::parallelise {

/// Makes a select of each that `wanted` accepts. It assigns none of the variables that `outlive` the body.
void flatten_choices(ir::block& body, const std::set<const ir::variable*>& outlive,
                     const std::function<bool(const ir::branch&)>& wanted);

} // namespace pcc::parallelise
