#include "frontend/source/effects.hpp"

namespace pcc::frontend {

const clang::ValueDecl* named_by(const clang::Stmt* s) {
  const auto* name = dyn_cast_or_null<clang::DeclRefExpr>(s);
  return name ? name->getDecl() : nullptr;
}

const clang::ValueDecl* entity_of(const clang::Stmt* s) {
  const clang::ValueDecl* named = named_by(s);
  if (const auto* member = dyn_cast_or_null<clang::MemberExpr>(s))
    if (isa<clang::VarDecl>(member->getMemberDecl()) ||
        isa<clang::CXXThisExpr>(member->getBase()->IgnoreParenImpCasts()))
      named = member->getMemberDecl();
  return llvm::isa_and_nonnull<clang::VarDecl, clang::FieldDecl, clang::BindingDecl>(named)
             ? cast<clang::ValueDecl>(named->getCanonicalDecl())
             : nullptr;
}

const clang::FunctionDecl* callee_of(const clang::Stmt* s) {
  if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(s)) return construction->getConstructor();
  const auto* call = dyn_cast<clang::CallExpr>(s);
  return call ? call->getDirectCallee() : nullptr;
}

const clang::Expr* target_of(const clang::Stmt* s) {
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(s); binary && binary->isAssignmentOp())
    return binary->getLHS();
  const auto* unary = dyn_cast<clang::UnaryOperator>(s);
  return unary && unary->isIncrementDecrementOp() ? unary->getSubExpr() : nullptr;
}

variable_list outer_variables(const clang::Stmt* s) {
  std::set<const clang::Decl*> seen;
  variable_list outer;
  for_each_stmt(s, [&](const clang::Stmt* part) {
    if (const auto* declaration = dyn_cast<clang::DeclStmt>(part))
      seen.insert(declaration->decl_begin(), declaration->decl_end());
    const auto* variable = dyn_cast_or_null<clang::VarDecl>(named_by(part));
    if (variable && seen.insert(variable).second) outer.push_back(variable);
  });
  return outer;
}

std::vector<const clang::Stmt*> code_of(const clang::FunctionDecl* function) {
  std::vector<const clang::Stmt*> code;
  const clang::Stmt* body = function->getBody(function);
  if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(function))
    for (const clang::CXXCtorInitializer* member : constructor->inits()) code.push_back(member->getInit());
  code.push_back(body);
  return code;
}

function_list own_callee(const clang::Stmt* s) {
  const clang::FunctionDecl* callee = callee_of(s);
  return callee && !is_library(callee) ? function_list{callee} : function_list();
}

bool reaches(llvm::ArrayRef<const clang::Stmt*> code, const stmt_test& matches,
             const std::function<function_list(const clang::Stmt*)>& entered) {
  std::set<const clang::FunctionDecl*> seen{nullptr};
  std::deque<const clang::Stmt*> waiting(code.begin(), code.end());
  const auto look_at = [&](const clang::Stmt* part) {
    for (const clang::FunctionDecl* function : entered(part))
      if (seen.insert(function).second) llvm::append_range(waiting, code_of(function));
    return matches(part);
  };
  for (; !waiting.empty(); waiting.pop_front())
    if (contains(waiting.front(), look_at)) return true;
  return false;
}

bool contains(const clang::Stmt* s, const stmt_test& matches) {
  return s && (matches(s) || llvm::any_of(s->children(), [&](const auto* child) { return contains(child, matches); }));
}

} // namespace pcc::frontend
