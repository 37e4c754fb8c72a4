// The calls that the host makes on behalf of a kernel: those of printf, and those that end the program.
#pragma once

#include "ir/region.hpp"

namespace pcc::emit {

/// Defines `void name(const pcc_slot* record)`, which makes the calls of the one of `paths` that a record names.
std::string replay_function(const std::string& name, const ir::region& r,
                            const std::vector<std::vector<ir::host_call>>& paths);

} // namespace pcc::emit
