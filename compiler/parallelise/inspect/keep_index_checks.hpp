// The variant of a kernel that tests the indices of rows.
#pragma once

#include "ir/region.hpp"

namespace pcc::parallelise {

/// Leaves of the marked loop's body only what its calls of `checked_index` need, if that can run alone.
void keep_index_checks(ir::region& r);

} // namespace pcc::parallelise
