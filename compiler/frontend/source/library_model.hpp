// What the standard library does to the memory that it is given, as far as pcc relies on it.
#pragma once

#include "frontend/source/clang.hpp"

namespace pcc::frontend {

/// Whether an object of this type may lead to memory outside itself that others share.
bool holds_pointers(clang::QualType type);

enum class library_effect : std::uint8_t {
  points, ///< it works on addresses and sizes alone
  reads,  ///< it reads what its arguments point at
  writes, ///< it may write that too
  unknown,
};

library_effect effect_of(const clang::FunctionDecl* library_function);

/// Calls `see` on each function that `function` calls, constructors included, but not from inside its lambdas.
void for_each_callee(const clang::FunctionDecl* function, const std::function<void(const clang::FunctionDecl*)>& see);

} // namespace pcc::frontend
