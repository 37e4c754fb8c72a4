// Running a part of a loop on just its own pieces of arrays that are too large for a device.
#pragma once

#include "schedule/loops/nest.hpp"

namespace pcc::schedule {

/// `n`, for a launch in which each packable array starts with a pcc_packing.
nest with_packed_arrays(const context& c, nest n);

} // namespace pcc::schedule
