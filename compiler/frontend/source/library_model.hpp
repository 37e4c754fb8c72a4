// What the functions of the C library do, as far as pcc relies on it.
#pragma once

#include "frontend/source/effects.hpp"

namespace pcc::frontend {

/// What a C function does, apart from using the memory that it is given.
enum class c_role : std::uint8_t {
  unknown,
  allocates, ///< or frees
  prints_memory,
  prints, ///< from arguments that a kernel can record
};

/// `unknown` for null too.
c_role role_of(const clang::FunctionDecl* function);

} // namespace pcc::frontend
