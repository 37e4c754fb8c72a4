// What checking mode does before a loop.
#pragma once

#include "execute/loop.hpp"

namespace pcc::runtime {

/// Runs the kernel's checked variant, which changes no memory. Throws pcc::error for the first fault that it finds.
void check_accesses(const pcc_call& call);

/// The same for the variant that tests rows, whose call has only scalars and arrays. It keeps its report for the launch
/// that follows, which knows whether that holds.
void check_rows(const pcc_call& call);

} // namespace pcc::runtime
