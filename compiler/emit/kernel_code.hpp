// From an analysed kernel to the text of all its variants.
#pragma once

#include "emit/device_code.hpp"
#include "schedule/schedule.hpp"

namespace pcc::emit {

struct kernel_code {
  /// C++ declarations for the kernel's own namespace, which may use <pcc/generated.hpp> and nothing else. They define
  /// `device_code`, the host's tasks and, if the kernel reduces, `combine`.
  std::string host;
  std::vector<device_code> device;      ///< for the blob: of the kernel and of its inspector, if they have any
  std::vector<std::string> explanation; ///< how the loop is mapped, a sentence each, for --explain
};

kernel_code generate_kernel_code(schedule::kernel_schedule& schedules);

} // namespace pcc::emit
