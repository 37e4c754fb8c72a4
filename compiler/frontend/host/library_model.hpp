// What the standard library does to the memory that it is given, as far as pcc relies on it.
#pragma once

#include "frontend/clang.hpp"

namespace pcc::frontend {

/// Whether it is a stream, an exception, a pcc::grid or a pcc::buffer, which looks after its own memory.
bool is_self_contained(clang::QualType type);

/// Whether an object of this type may lead to memory outside itself that a kernel could use.
bool holds_pointers(clang::QualType type);

/// Whether it has `data()` and `size()`, and its elements hold no pointers.
bool is_flat_container(clang::QualType type);

/// Whether library code that is given one touches no more than it and what it points at directly, and waits for no
/// other thread.
bool is_plain(clang::QualType type);

/// Whether no array that is held on a device can lie inside a variable of this type.
bool is_never_held(clang::QualType type, const clang::ASTContext& ast);

enum class library_effect : std::uint8_t {
  passes_on, ///< it returns its argument, as std::move does
  points,    ///< it works on addresses and sizes alone
  exchanges, ///< likewise, and what its arguments point at changes
  reads,     ///< it reads what its arguments point at
  replaces,  ///< it may write that too, and what its first argument points at changes
  writes,
  unknown,
};

library_effect effect_of(const clang::FunctionDecl* library_function);

/// Calls `see` on each function that `function` calls, constructors included, but not from inside its lambdas.
void for_each_callee(const clang::FunctionDecl* function, const std::function<void(const clang::FunctionDecl*)>& see);

} // namespace pcc::frontend
