// In another order, the partial results of a floating-point fold may leave the range of their type where the serial
// ones do not. That is more than rounding, so these catch it.
#pragma once

#include "parallelise/reduce/reducing_loop.hpp"

namespace pcc::parallelise {

/// For an accumulator that is a sum.
void guard_sum(reducing_loop& loop, ir::variable* sum);

/// For a real product, or the two parts of a complex one.
void guard_product(reducing_loop& loop, const variable_set& parts);

} // namespace pcc::parallelise
