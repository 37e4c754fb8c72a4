// The sine and the cosine of one angle, from one call.
#pragma once

#include "schedule/loops/context.hpp"

namespace pcc::schedule {

/// `sincos(x, c)` gives the sine and assigns the variable `c`. No other pass expects that of an expression, so this
/// comes just before a device's entry is printed.
block with_paired_sines(const context& c, block body);

} // namespace pcc::schedule
