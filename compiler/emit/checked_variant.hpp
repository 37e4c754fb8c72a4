// The variant of a kernel that checking mode runs.
#pragma once

#include "schedule/loops/context.hpp"

namespace pcc::emit {

/// Defines `check`, for pcc_kernel. It uses <pcc/checked.hpp>.
std::string check_function(schedule::context& c);

} // namespace pcc::emit
