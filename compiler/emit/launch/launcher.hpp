// All that the runtime needs to launch a loop: its table, and the few functions that must be compiled.
#pragma once

#include "parallelise/parallel_loop.hpp"
#include "schedule/schedule.hpp"

namespace pcc::emit {

/// C++ for the kernel's namespace, which defines the pcc_loop `loop`. It follows the kernel's code, that of its
/// inspector in `on_device` and of its test in `dependence_test`, and the constants `kernel_id`, `row_table` and
/// `check_rows`.
std::string generate_launcher(const ir::region& r, const parallelise::parallel_loop& loop,
                              const schedule::kernel_schedule& schedules,
                              const schedule::kernel_schedule& inspector_schedules,
                              const schedule::kernel_schedule& test_schedules);

/// For a region that only checks rows: C++ that defines the last two.
std::string generate_row_table(const ir::region& r, const parallelise::parallel_loop& loop);

} // namespace pcc::emit
