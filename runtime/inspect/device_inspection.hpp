// Running a loop's inspector on the device that has its indices, so that they need not come back.
#pragma once

#include "support/ranges.hpp"

#include <pcc/abi.h>

#include <optional>
#include <span>

namespace pcc::runtime {

/// Offsets that hold those of each inspectable access, and that lie between bytes which the loop touches. Nothing is
/// known yet of the accesses that are `open`. Returns nothing where the host should inspect instead.
std::optional<std::vector<range>> inspect_on_device(const pcc_call& call, std::span<const char> open);

} // namespace pcc::runtime
