// SPIR-V, made from a kernel's OpenCL C by Clang's own target. It shows none of Clang's headers.
#pragma once

#include "codegen/kernel_code.hpp"

#include <span>
#include <stdexcept>

namespace pcc::frontend {

struct spirv_failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// One module with the entries of all the forms. An entry whose name is taken gets a number after it.
std::string compile_to_spirv(std::span<const codegen::opencl_form> forms);

} // namespace pcc::frontend
