// What the functions of the C and C++ libraries do, as far as pcc relies on it.
#pragma once

#include "frontend/source/effects.hpp"

namespace pcc::frontend {

/// What a C function does, apart from using the memory that it is given.
enum class c_role : std::uint8_t {
  unknown,
  plain,
  allocates,       ///< or frees
  asks_about_team, ///< its answer changes with OpenMP's team, or with the thread that calls it
  // The rest change state that the library keeps.
  has_state,
  prints_memory,
  prints, ///< from arguments that a kernel can record
};

/// `unknown` for null too.
c_role role_of(const clang::FunctionDecl* function);

/// What a function does with the memory that it is given.
enum class library_effect : std::uint8_t {
  points, ///< it works on addresses and sizes alone
  reads,  ///< it reads what its arguments point at
  writes, ///< it may write that too
  unknown,
};

library_effect effect_of(const clang::FunctionDecl* library_function);

} // namespace pcc::frontend
