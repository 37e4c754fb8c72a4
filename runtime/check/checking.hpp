// What checking mode does before a loop.
#pragma once

#include "execute/loop.hpp"

namespace pcc::runtime {

/// Runs the kernel's checked variant, which changes no memory. Throws pcc::error for the first fault that it finds.
void check_accesses(const pcc_call& call);

} // namespace pcc::runtime
