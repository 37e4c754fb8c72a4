// What a statement names, changes and calls, and the walk through all that it may run.
#pragma once

#include "frontend/source/clang.hpp"

namespace pcc::frontend {

using function_list = std::vector<const clang::FunctionDecl*>;
using variable_list = std::vector<const clang::VarDecl*>;
using stmt_test = std::function<bool(const clang::Stmt*)>;

// These three look at `s` itself, and give null for anything else.
const clang::ValueDecl* named_by(const clang::Stmt* s);
const clang::FunctionDecl* callee_of(const clang::Stmt* s); ///< a constructor too
const clang::Expr* target_of(const clang::Stmt* s);         ///< of a built-in assignment, increment or decrement

/// The first declaration of the variable that `s` itself names, or the member of `*this`. Null for anything else.
const clang::ValueDecl* entity_of(const clang::Stmt* s);

/// The variables that `s` names and does not declare, in the order of their first use.
variable_list outer_variables(const clang::Stmt* s);

/// The member initialisers, and the body, which may be null.
std::vector<const clang::Stmt*> code_of(const clang::FunctionDecl* function);

/// What `s` calls by name, if that is the program's own.
function_list own_callee(const clang::Stmt* s);

/// Whether `matches` holds for a part of `code`, or of a function that `entered` gives for such a part, and so on.
/// Parents come before their children.
bool reaches(llvm::ArrayRef<const clang::Stmt*> code, const stmt_test& matches,
             const std::function<function_list(const clang::Stmt*)>& entered = own_callee);

/// The same without entering any function.
bool contains(const clang::Stmt* s, const stmt_test& matches);

} // namespace pcc::frontend
