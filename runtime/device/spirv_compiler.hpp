// SPIR-V for a kernel that embeds none, from the program pcc-spirv that is installed with the translator.
#pragma once

#include <pcc/detail/call.h>

#include <string>

namespace pcc::runtime {

/// The module for an OpenCL source, from the disk cache if it is there. `specialisable` is as in pcc_device_code, and
/// `label` names the cache's entry. Throws pcc::error.
std::string spirv_for(const std::string& source, pcc_u64 specialisable, const std::string& label);

} // namespace pcc::runtime
