// Arrays that an iteration declares with a length that is known only at run time.
#pragma once

#include "ir/region.hpp"

namespace pcc::parallelise {

/// Stands for the declaration until the array has its size. It is a store at the offset `-1 - bytes`, since the passes
/// write offsets in terms of loop indices and host values.
ir::store declare_variable_array(ir::array* own, const ir::expr& bytes);

/// Gives each such array the greatest size that any iteration asks for. Throws a refusal.
bool size_variable_arrays(ir::region& r);

} // namespace pcc::parallelise
