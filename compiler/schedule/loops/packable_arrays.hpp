// The arrays of which a part of a loop may need only scattered pieces.
#pragma once

#include "ir/kernel.hpp"

namespace pcc::schedule {

/// pcc_kernel::packable: the arrays in which one iteration may touch places that lie far apart.
std::uint64_t packable_arrays(const ir::kernel& k);

} // namespace pcc::schedule
