// Running a part of a loop on just its own columns of arrays that are too large for a device.
#pragma once

#include "schedule/nest.hpp"

namespace pcc::schedule {

/// pcc_kernel::packable: the arrays in which an inner loop may take longer strides than the marked one.
std::uint64_t packable_arrays(const ir::kernel& k);

/// `n`, for a launch in which each of those arrays starts with a pcc_packing.
nest with_packed_arrays(const context& c, nest n);

} // namespace pcc::schedule
