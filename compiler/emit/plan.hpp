// The functions by which the runtime learns how to launch a kernel, and what its reductions came to.
#pragma once

#include "schedule/schedule.hpp"

namespace pcc::emit {

/// A kernel's programs for one kind of device, in the order of the table `variants`: OpenCL's first, then CUDA's.
enum class variant : std::uint8_t { narrow, wide, fallback };
constexpr int variants_of_a_language = 3;

/// Defines `plan`, for pcc_kernel.
std::string plan_function(const schedule::context& c, const schedule::kernel_schedule& schedules);

/// Defines `combine`, for pcc_kernel.
std::string combine_function(const schedule::context& c);

} // namespace pcc::emit
