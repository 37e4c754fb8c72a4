// Running a loop's inspector on the device that has its indices, so that they need not come back.
#pragma once

#include "support/ranges.hpp"

#include <pcc/detail/call.h>

#include <optional>
#include <span>

namespace pcc::runtime {

struct device;

/// Runs a kernel that changes none of the program's memory. A null `target` is the host.
/// Returns false if a device cannot run it.
bool run_inspector_on(device* target, const pcc_call& call, bool wants_results = true);

/// The `device_inspector` of launches.
std::optional<std::vector<range>> inspect_on_device(const pcc_call& call, std::span<const char> open);

} // namespace pcc::runtime
