// SPIR-V, made from a kernel's OpenCL C by Clang's own target. It shows none of Clang's headers.
#pragma once

#include "emit/device_code.hpp"

#include <stdexcept>

namespace pcc::emit {

struct spirv_failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct opencl_variant {
  std::string source;
  std::uint64_t specialisable = 0; ///< as in pcc_device_code
};

/// One module with the entries of all the variants. An entry whose name is taken gets a number after it.
std::string compile_to_spirv(const std::vector<opencl_variant>& variants);

/// The same for all the variants of some kernels.
std::string spirv_listing(const std::vector<device_code>& kernels);

/// Adds a module for each variant.
void embed_spirv(device_code& code);

} // namespace pcc::emit
