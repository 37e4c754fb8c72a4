// What checking mode does before a loop.
#pragma once

#include "execute/loop.hpp"

namespace pcc::runtime {

/// Throws what pcc_check_rows has found for the loop that is being launched, if anything.
void throw_row_report();

/// Runs the kernel's checked variant, which changes no memory. Throws pcc::error for the first fault that it finds.
void check_accesses(const pcc_call& call);

} // namespace pcc::runtime
