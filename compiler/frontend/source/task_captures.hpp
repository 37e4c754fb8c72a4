// The warning for a pcc::host_task that refers to a local which changes or ends too soon.
#pragma once

#include "frontend/source/marked_loop.hpp"
#include "frontend/source/sites.hpp"

namespace pcc::frontend {

void check_task_captures(const found_loops& found, sites& places);

} // namespace pcc::frontend
