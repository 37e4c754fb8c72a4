// The host code that describes one execution of a loop to the runtime.
#pragma once

#include "parallelise/parallel_loop.hpp"

namespace pcc::emit {

/// C++ for the kernel's namespace, to follow its `plan` and `combine`, and those of its inspector in `on_device`. It
/// defines `int launch(pcc_i64...)`, which takes the address of each of the region's roots and returns what pcc_launch
/// does. `id` is C++ for the kernel's hash. For a region that only checks rows, it follows `check` and runs just that.
std::string generate_launcher(const ir::region& r, const parallelise::parallel_loop& loop, const std::string& id);

/// A sentence for each array: how the loop uses it, and where its range comes from.
std::vector<std::string> explain_transfers(const ir::region& r, const parallelise::parallel_loop& loop);

} // namespace pcc::emit
