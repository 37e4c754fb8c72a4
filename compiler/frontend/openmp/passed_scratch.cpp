#include "frontend/openmp/passed_scratch.hpp"

#include "frontend/source/fold_forms.hpp"
#include "frontend/source/variable_uses.hpp"

namespace pcc::frontend {
namespace {

/// Whether `code` assigns through the pointer or hands it on to be changed, at places that `counter` has no part in.
bool fills_fixed_places(const clang::ParmVarDecl* pointer, const clang::ValueDecl* counter, const clang::Stmt* code) {
  const auto fills = [&](const clang::Stmt* s) {
    const auto* call = dyn_cast<clang::CallExpr>(s);
    const auto* operation = dyn_cast<clang::CXXOperatorCallExpr>(s);
    const auto* assignment = dyn_cast<clang::BinaryOperator>(s);
    const clang::Expr* target = operation && operation->getOperator() == clang::OO_Equal    ? operation->getArg(0)
                                : assignment && assignment->getOpcode() == clang::BO_Assign ? assignment->getLHS()
                                                                                            : nullptr;
    if (target) return entity_of(base_name(target)) == pointer;
    return call && llvm::any_of(call->arguments(), [&](const clang::Expr* each) {
             return entity_of(each->IgnoreParenCasts()) == pointer && !each->getType()->getPointeeType().isNull() &&
                    !each->getType()->getPointeeType().isConstQualified();
           });
  };
  const auto moves_with_loop = [&](const clang::Stmt* s) {
    const auto* e = dyn_cast<clang::Expr>(s);
    const bool is_sum = isa<clang::BinaryOperator>(s) && e->getType()->isPointerType() && names(e, pointer);
    return is_sum || (isa<clang::ArraySubscriptExpr>(s) && entity_of(base_name(e)) == pointer && names(e, counter));
  };
  return contains(code, fills) && !contains(code, moves_with_loop);
}

/// Whether one `omp for` has all the uses of the parameter, and any thread may take its iterations.
bool serves_one_loop(const clang::ParmVarDecl* parameter) {
  const clang::Stmt* body = cast<clang::FunctionDecl>(parameter->getDeclContext())->getBody();
  return is_only_read(parameter, body) && contains(body, [&](const clang::Stmt* s) {
           const openmp_directive* directive = directive_of(s);
           if (!directive || directive->kind() != omp::OMPD_for || openmp_nest{{directive}}.promises_order() ||
               mentions_of(parameter, s) != mentions_of(parameter, body))
             return false;
           return llvm::all_of(directive->items, [&](const openmp_item& each) {
             return each.variable != parameter && (!each.is_counter || fills_fixed_places(parameter, each.variable, s));
           });
         });
}

/// Whether each thread that runs `function` has its own `array`, and only passes it to such loops.
bool is_only_passed(const clang::VarDecl* array, const clang::FunctionDecl* function) {
  if (!array || !array->hasLocalStorage() || array->getDeclContext() != function || !starts_undefined(array) ||
      !array->getType()->isConstantArrayType() || !array->getType().isTrivialType(array->getASTContext()))
    return false;
  int passed = 0;
  bool is_shared = false;
  for_each_stmt(function->getBody(), [&](const clang::Stmt* s) {
    const openmp_directive* directive = directive_of(s);
    is_shared |=
        directive && names(s, array) && !is_declared_in(array, s) && !directive->lists(omp::OMPC_private, array);
    const clang::FunctionDecl* callee =
        s->getStmtClass() == clang::Stmt::CallExprClass && callee_of(s) ? callee_of(s)->getDefinition() : nullptr;
    if (callee)
      for (const auto [argument, parameter] : llvm::zip(cast<clang::CallExpr>(s)->arguments(), callee->parameters()))
        passed += named_by(argument->IgnoreParenCasts()) == array && serves_one_loop(parameter) ? 1 : 0;
  });
  return !is_shared && passed == mentions_of(array, function->getBody());
}

} // namespace

bool starts_undefined(const clang::VarDecl* variable) {
  const auto* construction = dyn_cast_or_null<clang::CXXConstructExpr>(variable->getInit());
  return !isa<clang::ParmVarDecl>(variable) &&
         (!variable->hasInit() ||
          (construction && construction->getNumArgs() == 0 && !construction->requiresZeroInitialization()));
}

clang::QualType scratch_behind(const clang::ParmVarDecl* parameter,
                               const std::set<const clang::FunctionDecl*>& functions) {
  const auto* owner = cast<clang::FunctionDecl>(parameter->getDeclContext());
  if (!parameter->getType()->isPointerType() || owner->isExternallyVisible() || isa<clang::CXXMethodDecl>(owner) ||
      !serves_one_loop(parameter))
    return {};
  const auto is_owner = [&](const clang::Decl* d) { return d && d->getCanonicalDecl() == owner->getCanonicalDecl(); };
  const clang::ASTContext& context = owner->getASTContext();
  clang::QualType largest;
  int other_uses = 0;
  for (const clang::Decl* each : context.getTranslationUnitDecl()->decls())
    if (const auto* variable = dyn_cast<clang::VarDecl>(each))
      other_uses += contains(variable->getInit(), [&](const clang::Stmt* s) { return is_owner(named_by(s)); }) ? 1 : 0;
  for (const clang::FunctionDecl* caller : functions)
    for_each_stmt(caller->getBody(), [&](const clang::Stmt* s) {
      other_uses += is_owner(named_by(s)) ? 1 : 0;
      const auto* call = dyn_cast<clang::CallExpr>(s);
      if (!call || !is_owner(call->getDirectCallee()) || call->getNumArgs() != owner->getNumParams()) return;
      const auto* array = dyn_cast_or_null<clang::VarDecl>(
          named_by(call->getArg(parameter->getFunctionScopeIndex())->IgnoreParenCasts()));
      const auto is_it = [&](const clang::Expr* each) { return names(each, array); };
      if (!is_only_passed(array, caller) || llvm::count_if(call->arguments(), is_it) != 1) return;
      --other_uses;
      if (largest.isNull() || context.getTypeSize(array->getType()) > context.getTypeSize(largest))
        largest = array->getType();
    });
  return other_uses == 0 ? largest : clang::QualType();
}

} // namespace pcc::frontend
