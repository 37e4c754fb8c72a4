// A loop's inspector as a kernel, for when only a device has the data that it reads.
#pragma once

#include "parallelise/parallel_loop.hpp"

namespace pcc::parallelise {

/// From the loop's inspectors. Nothing unless the range of some bare pointer depends on an array.
std::optional<inspector_kernel> make_inspector_kernel(const ir::region& r, const parallel_loop& loop);

} // namespace pcc::parallelise
