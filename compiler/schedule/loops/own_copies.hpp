// A search over a whole nest, such as that for the greatest element of a matrix, as one search for each row.
#pragma once

#include "schedule/loops/nest.hpp"

namespace pcc::schedule {

/// Where the kernel's accumulators need their iterations in order, an inner loop that updates them cannot be shared
/// out. This gives such a loop a copy of its own, which is merged after it.
void copy_accumulators(const context& c, nest& n);

} // namespace pcc::schedule
