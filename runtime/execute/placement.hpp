// The choice of a device under `auto`.
#pragma once

#include "execute/loop.hpp"

namespace pcc::runtime {

/// Where the loop should run so that the program is likely to end soonest. Null stands for the CPU.
device* place_automatically(const loop& work, workspace& space);

/// Whether a GPU is ready that would speed up a loop on so many bytes, once they are there.
bool has_gpu_for(const pcc_call& call, double bytes);

/// The same for an algorithm that changes `data` in so many launches, which must all go to one place.
device* place_algorithm(range data, double operations, double launches);

} // namespace pcc::runtime
