// The choice of a device under `auto`.
#pragma once

#include "core/loop.hpp"

namespace pcc::runtime {

/// Where the loop is likely to end soonest, counting transfers. Null stands for the CPU.
device* place_automatically(const loop& work);

} // namespace pcc::runtime
