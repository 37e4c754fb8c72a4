// What the passes have made of a loop so far, as text.
#pragma once

#include "emit/compilation.hpp"
#include "ir/verify.hpp"

namespace pcc::driver {

/// The latest of the region, the kernels, their schedules and their code. What passes have found out about a region or
/// a kernel follows it in comments.
std::string report(const emit::compilation& c, ir::stage reached, bool with_locations = false);

} // namespace pcc::driver
