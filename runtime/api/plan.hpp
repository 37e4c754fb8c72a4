// Chooses a launch's steps, by running the kernel's plan.
#pragma once

#include <pcc/detail/call.h>
#include <pcc/detail/loop_table.hpp>

namespace pcc::runtime {

/// What pcc_kernel::plan_state points at.
struct plan_source {
  const table::kernel* table = nullptr;
  const pcc_task* tasks = nullptr;
  int array_count = 0;
  double work_scale = 1; ///< as in pcc_loop
};

/// For pcc_kernel::plan.
int interpret_plan(const void* source, const pcc_frame* frame, const pcc_target* target, int candidate, pcc_plan* plan);

} // namespace pcc::runtime
