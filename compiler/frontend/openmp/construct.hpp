// Finding the loops that OpenMP shares out, each with the directives that act on it.
#pragma once

#include "frontend/source/marked_loop.hpp"
#include "frontend/source/openmp_loop.hpp"

namespace pcc::frontend {

/// One such loop in one function, or in one instantiation of a template.
struct loop_construct {
  openmp_loop loop;
  const clang::Stmt* statement = nullptr;
  const clang::FunctionDecl* function = nullptr;
  std::string obstacle; ///< why it stays OpenMP, if its directives show that

  /// Of the directive that shares it out.
  clang::SourceLocation location() const { return loop.directives.back()->start(); }
};

/// Those that are inside no other, in order.
std::vector<loop_construct> find_loop_constructs(const clang::FunctionDecl* function);

/// Whether a function that `code` calls names the variable.
bool is_named_by_callee(const clang::ValueDecl* variable, const clang::Stmt* code);

} // namespace pcc::frontend
