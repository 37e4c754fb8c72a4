// The range of an affine access over its iterations.
#pragma once

#include <pcc/detail/call.h>

#include <span>

namespace pcc::runtime {

/// Narrows the dimensions of a strided access to the iterations that meet the constraints, and sets `low` and `high`.
/// Changes the flags where the access turns out not to be dense, or not sure to touch both ends.
void measure_within(pcc_access& access, std::span<const pcc_constraint> limits);

/// The same without constraints.
void measure_box(pcc_access& box);

/// Widens `all`, which keeps its strides, until each of its iterations holds what `part` touches in that iteration.
void widen_to_hold(pcc_access& all, pcc_access part);

} // namespace pcc::runtime
