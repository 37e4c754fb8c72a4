// PCC_DEVICE=serial, under which debuggers, coverage tools and sanitizers see the loops that the user wrote.
#pragma once

#include "api/loaded_loop.hpp"

namespace pcc::runtime {

/// Prepares for the caller to run the loop itself. Returns false for a kernel whose work-items must run together.
bool leave_to_program(const loaded_loop& loop);

} // namespace pcc::runtime
