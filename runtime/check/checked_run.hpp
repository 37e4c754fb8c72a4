// Runs a kernel's checked variant.
#pragma once

#include <pcc/detail/call.h>
#include <pcc/detail/loop_table.hpp>

namespace pcc::runtime {

/// What pcc_kernel::check_state points at.
struct check_source {
  const table::checked_variant* table = nullptr;
  pcc_check compiled = nullptr; ///< null if it is interpreted
};

/// For pcc_kernel::check.
void run_checked_variant(const void* source, const pcc_call* call, pcc_checker* checker);

} // namespace pcc::runtime
