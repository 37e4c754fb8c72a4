// From an analysed kernel to the text of all its variants.
#pragma once

#include "emit/device_code.hpp"
#include "schedule/schedule.hpp"

namespace pcc::emit {

struct kernel_code {
  /// Host code, which may use <pcc/generated.h> and nothing else: the tasks and, if the kernel reduces, `combine`.
  std::string host;
  std::map<std::string, std::string> references; ///< by scope: what initialises a pcc_device_code
  std::vector<device_code> device;               ///< for the blob: of the kernel and of its inspector, if they have any
  std::vector<std::string> explanation;          ///< how the loop is mapped, a sentence each, for --explain
};

/// What starts the names of the host's functions, for the kernels that serve a loop's own.
constexpr const char *inspector_scope = "inspector_", *test_scope = "test_";

kernel_code generate_kernel_code(schedule::kernel_schedule& schedules, const std::string& scope = "");

} // namespace pcc::emit
