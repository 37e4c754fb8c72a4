// What sets a pcc::launch apart from a loop: its work-groups have a size, and may not be able to run in order.
#pragma once

#include "device/devices.hpp"
#include "inspect/overlap.hpp"

namespace pcc::runtime {

/// Throws pcc::error if the kernel cannot run on this grid, or the grid does not fit where the thread's work goes.
void admit_grid(const pcc_call& call, int placement);

/// Throws pcc::error, which names the limit. A null `target` is the CPU.
void check_grid_on(const device* target, const pcc_call& call);
void check_grid_limits(const pcc_grid& grid, const pcc::device& limits);

/// Makes a loop's verdict one for a grid, which runs either all at once or all in order.
void judge_grid(const pcc_call& call, bool inspected, verdict& found);

} // namespace pcc::runtime
