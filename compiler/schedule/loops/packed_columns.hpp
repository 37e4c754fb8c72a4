// Running a part of a loop on just its own pieces of arrays that are too large for a device.
#pragma once

#include "schedule/loops/nest.hpp"

namespace pcc::schedule {

/// pcc_kernel::packable: the arrays in which one iteration may touch places that lie far apart.
std::uint64_t packable_arrays(const ir::kernel& k);

/// `n`, for a launch in which each of those arrays starts with a pcc_packing.
nest with_packed_arrays(const context& c, nest n);

} // namespace pcc::schedule
