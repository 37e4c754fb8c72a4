// The choice of a device under `auto`.
#pragma once

#include "execute/loop.hpp"

namespace pcc::runtime {

/// Where the loop is likely to end soonest, counting transfers. Null stands for the CPU.
device* place_automatically(const loop& work);

/// A rough figure. Null stands for the CPU.
double operations_a_second(const device* on);

} // namespace pcc::runtime
