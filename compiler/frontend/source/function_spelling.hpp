// The translator's side of <pcc/addresses.hpp>: how the end of a file can name the address of one of its functions.
#pragma once

#include "frontend/source/call_targets.hpp"
#include "frontend/source/instantiation.hpp"

namespace pcc::frontend {

struct function_spelling {
  std::string address;      ///< an expression
  std::string declarations; ///< what must come before it, and may come again

  /// A lambda has no name, so the expression may have the type `pcc_closure`, and the pointer `closure` to one.
  const clang::CXXRecordDecl* closure = nullptr;
  std::vector<template_value> closure_values; ///< tell it from the lambda's other instantiations
};

/// Nothing for a private member, a member of a local class and the like.
std::optional<function_spelling> spell_function(const clang::FunctionDecl* function, call_targets& program);

} // namespace pcc::frontend
