// Whether the source treats a variable as a reduction's operator does, so that it does not matter how many copies of
// the variable share the work.
#pragma once

#include "frontend/source/openmp_directives.hpp"

namespace pcc::frontend {

/// Where statements such as `x += a + b`, `x = std::min(x, a)` and `if (a < x) x = a` name variables.
struct fold_forms {
  fold_forms(const clang::Stmt* code, fold operation);

  std::set<const clang::Stmt*> targets, operands;
};

/// The name of the variable of which `e` is a part, an element or what it points to.
const clang::Expr* base_name(const clang::Expr* e);

/// Whether `code` names the variable only as the target of such statements.
bool is_only_folded(const clang::ValueDecl* variable, const clang::Stmt* code, fold operation);

} // namespace pcc::frontend
