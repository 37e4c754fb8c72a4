// SPIR-V, made from a kernel's OpenCL C by Clang's own target. It shows none of Clang's headers.
#pragma once

#include "emit/kernel_code.hpp"

#include <span>
#include <stdexcept>

namespace pcc::emit {

struct spirv_failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// One module with the entries of all the variants. An entry whose name is taken gets a number after it.
std::string compile_to_spirv(std::span<const opencl_variant> variants);

} // namespace pcc::emit
