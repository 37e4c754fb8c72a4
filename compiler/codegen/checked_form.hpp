// The form of a kernel that checking mode runs.
#pragma once

#include "schedule/context.hpp"

namespace pcc::codegen {

/// Defines `check`, for pcc_kernel. It uses <pcc/checked.hpp>.
std::string check_function(schedule::context& c);

} // namespace pcc::codegen
