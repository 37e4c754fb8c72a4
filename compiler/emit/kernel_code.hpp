// From an analysed kernel to the text of all its variants.
#pragma once

#include "schedule/schedule.hpp"

namespace pcc::emit {

struct opencl_variant {
  std::string source;
  std::uint64_t specialisable = 0; ///< as in pcc_variant
};

struct kernel_code {
  /// C++ declarations for the kernel's own namespace, which may use <pcc/checked.hpp> and nothing else. They define
  /// `plan`, `combine` and, but for an inspector, `check` and `packable` as pcc_kernel describes them.
  std::string host;
  std::string opencl, cuda;             ///< every variant, for --emit
  std::vector<std::string> explanation; ///< how the loop is mapped, a sentence each, for --explain
};

/// `to_spirv` gives the module that is embedded beside an OpenCL variant, or nothing.
kernel_code generate_kernel_code(schedule::kernel_schedule& schedules,
                                 const std::function<std::string(const opencl_variant&)>& to_spirv);

/// Defines only `check`.
std::string generate_check(const ir::kernel& k);

} // namespace pcc::emit
