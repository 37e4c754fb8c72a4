#include "frontend/openmp/thread_numbers.hpp"

#include "frontend/source/fold_forms.hpp"
#include "frontend/source/library_model.hpp"

namespace pcc::frontend {
namespace {

bool asks_for_number(const clang::Stmt* s) {
  const clang::FunctionDecl* callee = callee_of(s);
  return callee && llvm::is_contained({"omp_get_thread_num", "omp_get_ancestor_thread_num"}, identifier_of(callee));
}

bool prints(const clang::Stmt* s) {
  const clang::FunctionDecl* callee = isa<clang::CallExpr>(s) ? callee_of(s) : nullptr;
  return callee && (is_std(callee->getReturnType().getNonReferenceType(), {"basic_ostream"}) ||
                    role_of(callee) >= c_role::prints_memory);
}

} // namespace

thread_numbers::thread_numbers(const std::set<const clang::FunctionDecl*>& functions) : functions_(functions) {
  if (llvm::none_of(functions, [](const auto* each) { return contains(each->getBody(), asks_for_number); })) return;
  for (std::size_t known = SIZE_MAX; std::exchange(known, derived_.size()) != derived_.size();)
    for (const clang::FunctionDecl* function : functions)
      for_each_stmt(function->getBody(), [&](const clang::Stmt* s) { note_flow(s, function); });
}

void thread_numbers::note_flow(const clang::Stmt* s, const clang::FunctionDecl* function) {
  const auto flows = [&](const clang::Stmt* from, const clang::Decl* to) {
    if (to && reach(from)) derived_.insert(cast<clang::ValueDecl>(to->getCanonicalDecl()));
  };
  if (const auto* declaration = dyn_cast<clang::DeclStmt>(s))
    for (const clang::Decl* each : declaration->decls())
      if (const auto* variable = dyn_cast<clang::VarDecl>(each)) flows(variable->getInit(), variable);
  if (const auto* assignment = dyn_cast<clang::BinaryOperator>(s); assignment && assignment->isAssignmentOp())
    flows(assignment->getRHS(), entity_of(assignment->getLHS()->IgnoreParens()));
  if (const auto* result = dyn_cast<clang::ReturnStmt>(s)) flows(result->getRetValue(), function);
  const auto* call = dyn_cast<clang::CallExpr>(s);
  const clang::FunctionDecl* callee = call && !own_callee(s).empty() ? callee_of(s)->getDefinition() : nullptr;
  if (callee)
    for (const auto [argument, parameter] :
         llvm::zip(llvm::reverse(call->arguments()), llvm::reverse(callee->parameters())))
      flows(argument, parameter);
}

bool thread_numbers::reach(const clang::Stmt* code) const {
  return contains(code, [&](const clang::Stmt* s) {
    return asks_for_number(s) || reach(entity_of(s)) || (callee_of(s) && reach(callee_of(s)->getCanonicalDecl()));
  });
}

bool thread_numbers::divide_work() const {
  const std::function<bool(const clang::Stmt*)> divides = [&](const clang::Stmt* s) {
    const openmp_directive* directive = directive_of(s);
    if (!s || (directive && isa<clang::OMPLoopDirective>(directive->node) && directive->kind() != omp::OMPD_simd))
      return false;
    const auto* counted = dyn_cast<clang::ForStmt>(s);
    const auto* tested = dyn_cast<clang::WhileStmt>(s);
    return (counted && (reach(counted->getInit()) || reach(counted->getCond()))) ||
           (tested && reach(tested->getCond())) || llvm::any_of(s->children(), divides);
  };
  return llvm::any_of(functions_, [&](const clang::FunctionDecl* each) { return divides(each->getBody()); });
}

bool thread_numbers::are_shown(const clang::ValueDecl* variable, const clang::FunctionDecl* function) const {
  std::set<const clang::ValueDecl*> indexed;
  for_each_stmt(function->getBody(), [&](const clang::Stmt* s) {
    if (isa<clang::ArraySubscriptExpr, clang::CXXOperatorCallExpr>(s) && reach(s))
      indexed.insert(entity_of(base_name(cast<clang::Expr>(s))));
  });
  indexed.erase(nullptr);
  const auto shows = [](const clang::Stmt* code, const std::set<const clang::ValueDecl*>& shown) {
    const auto is_shown = [&](const clang::Stmt* s) { return entity_of(s) && shown.contains(entity_of(s)); };
    return contains(code, [&](const clang::Stmt* s) { return prints(s) && contains(s, is_shown); });
  };
  return shows(function->getBody(), {variable}) || contains(function->getBody(), [&](const clang::Stmt* s) {
           const auto* ranged = dyn_cast<clang::CXXForRangeStmt>(s);
           if (ranged && indexed.contains(entity_of(base_name(ranged->getRangeInit()))))
             return shows(s, {ranged->getLoopVariable()});
           return is_loop(s) && !contains(s, directive_of) && shows(s, indexed);
         });
}

} // namespace pcc::frontend
