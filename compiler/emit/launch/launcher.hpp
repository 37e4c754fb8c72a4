// All that the runtime needs to launch a loop: its table, and the few functions that must be compiled.
#pragma once

#include "emit/kernel_code.hpp"
#include "parallelise/parallel_loop.hpp"
#include "schedule/schedule.hpp"

namespace pcc::emit {

/// Host code that defines the kernel's own pcc_loop, `loop`. It follows `code.host` and a row table.
std::string generate_launcher(const ir::region& r, const parallelise::parallel_loop& loop,
                              const schedule::kernel_schedule& schedules,
                              const schedule::kernel_schedule& inspector_schedules,
                              const schedule::kernel_schedule& test_schedules, const kernel_code& code);

/// For a region that only checks rows. A loop that has no such variant gets `no_row_table`.
std::string generate_row_table(const ir::region& r, const parallelise::parallel_loop& loop);
constexpr const char* no_row_table = "#define PCC_CHECK_ROWS 0\n#define PCC_ROW_TABLE 0\n";

/// Names the pcc_loop that runs before a kernel's own. `symbol` is empty if there is none.
inline std::string prepass_link(const std::string& symbol) {
  return "#define PCC_PREPASS " + (symbol.empty() ? "0" : '&' + symbol) + '\n';
}

/// All host code of one kernel, whose pcc_loop is then called loop_symbol(name). `launch` is a row table, a link to a
/// prepass and a launcher.
std::string kernel_definition(const std::string& name, std::uint64_t id, const std::string& host,
                              const std::string& launch);
inline std::string loop_symbol(const std::string& name) { return "pcc_" + name + "_loop"; }

} // namespace pcc::emit
