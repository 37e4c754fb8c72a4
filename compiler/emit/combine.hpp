// The function by which the runtime learns what a kernel's reductions came to.
#pragma once

#include "schedule/loops/context.hpp"

namespace pcc::emit {

/// Defines `combine`, for pcc_code, if the kernel has accumulators.
std::string combine_function(const schedule::context& c, const std::string& name);

} // namespace pcc::emit
