// Runs a kernel's checked variant.
#pragma once

#include <pcc/detail/call.h>

namespace pcc::runtime {

/// For pcc_kernel::check. `variant` is a table::checked_variant.
void interpret_checked(const void* variant, const pcc_call* call, pcc_checker* checker);

} // namespace pcc::runtime
