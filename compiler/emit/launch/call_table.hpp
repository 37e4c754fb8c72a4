// The part of a loop's table from which the runtime fills in each pcc_call.
#pragma once

#include "emit/launch/inspectors.hpp"

#include <pcc/detail/loop_table.hpp>

namespace pcc::emit {

/// Leaves `inspector` and `checked` empty, and of `kernel` sets only the flags that concern its launches.
table::loop describe_call(const ir::region& r, const parallelise::parallel_loop& loop, const access_table& listed,
                          const inspectors& on_host);

/// Whether an iteration may take an error path, which `epilogue::failure` then describes.
bool may_fail(const ir::region& r, const ir::kernel& k);

} // namespace pcc::emit
