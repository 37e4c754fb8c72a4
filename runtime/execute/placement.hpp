// The choice of a device under `auto`.
#pragma once

#include "execute/loop.hpp"

namespace pcc::runtime {

/// Where the loop should run so that the program is likely to end soonest. Null stands for the CPU.
device* place_automatically(const loop& work, workspace& space);

/// A rough figure. Null stands for the CPU.
double operations_a_second(const device* on);

} // namespace pcc::runtime
