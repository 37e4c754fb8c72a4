// The functions by which the runtime learns how to launch a kernel, and what its reductions came to.
#pragma once

#include "schedule/schedule.hpp"

namespace pcc::emit {

/// Defines `plan`, for pcc_kernel.
std::string plan_function(const schedule::context& c, const schedule::kernel_schedule& schedules);

/// Defines `combine`, for pcc_kernel.
std::string combine_function(const schedule::context& c);

} // namespace pcc::emit
