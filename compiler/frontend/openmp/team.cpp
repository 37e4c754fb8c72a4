#include "frontend/openmp/team.hpp"

#include "frontend/openmp/passed_scratch.hpp"
#include "frontend/source/fold_forms.hpp"
#include "frontend/source/variable_uses.hpp"

namespace pcc::frontend {
namespace {

bool may_wait(const clang::Stmt* s) {
  if (const openmp_directive* directive = directive_of(s))
    return directive->kind() == omp::OMPD_flush || directive->has(omp::OMPC_read) || directive->has(omp::OMPC_compare);
  if (const auto* load = dyn_cast<clang::ImplicitCastExpr>(s); load && load->getCastKind() == clang::CK_LValueToRValue)
    return load->getSubExpr()->getType().isVolatileQualified() || load->getType()->isAtomicType();
  // As in `while (!done) { #pragma omp critical ... }`.
  if (isa<clang::WhileStmt, clang::DoStmt>(s))
    return contains(s,
                    [](const clang::Stmt* part) {
                      const openmp_directive* directive = directive_of(part);
                      return directive &&
                             (directive->kind() == omp::OMPD_critical || directive->kind() == omp::OMPD_atomic);
                    }) &&
           !contains(
               s, [](const clang::Stmt* part) { return directive_of(part) && directive_of(part)->has(omp::OMPD_for); });
  const clang::FunctionDecl* callee = callee_of(s);
  if (!callee || !(is_library(callee) || callee->isExternC())) return isa<clang::AtomicExpr>(s);
  const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
  const llvm::StringRef name = method ? identifier_of(method->getParent()) : identifier_of(callee);
  return llvm::any_of(std::array{"atomic", "mutex", "_lock", "lock_", "cond_wait", "condition_variable", "sem_wait",
                                 "semaphore", "latch", "future"},
                      [&](const char* word) { return name.contains(word) && !name.contains("clock"); });
}

} // namespace

openmp_team::openmp_team(const loop_construct& construct)
    : construct_(construct), scope_(construct.function->getBody()) {
  if (construct.loop.binding != openmp_binding::current_team) return;
  for (const openmp_directive* each : construct.loop.around.directives)
    if (each->has(omp::OMPD_parallel)) region_ = each, scope_ = each->body;
}

bool openmp_team::declares(const clang::ValueDecl* variable) const {
  return region_ ? is_declared_in(variable, scope_) : variable->getDeclContext() == construct_.function;
}

bool openmp_team::may_own(const clang::ValueDecl* variable) const {
  if (is_threadprivate(variable)) return true;
  if (construct_.loop.binding != openmp_binding::current_team) return false;
  if (const auto* binding = dyn_cast_or_null<clang::BindingDecl>(variable)) variable = binding->getDecomposedDecl();
  const auto* declared = dyn_cast_or_null<clang::VarDecl>(variable);
  if (!region_) return !declared || declared->hasLocalStorage();
  return declared && (region_->item(declared) || (declared->hasLocalStorage() && declares(declared)));
}

bool openmp_team::owns(const clang::ValueDecl* variable) const {
  if (!variable || !may_own(variable)) return false;
  if (region_ && region_->item(variable)) return true;
  return isa<clang::VarDecl>(variable) && !variable->getType()->isReferenceType() &&
         (is_threadprivate(variable) || declares(variable));
}

bool openmp_team::is_scratch(const clang::VarDecl* variable) const {
  const clang::QualType type = variable->getType();
  if (!owns(variable) || !variable->hasLocalStorage() || !type.isTrivialType(variable->getASTContext()) ||
      type->isVariablyModifiedType() || is_only_read(variable, construct_.statement) ||
      construct_.loop.directives.back()->item(variable) ||
      !(declares(variable) ? starts_undefined(variable) : region_->lists(omp::OMPC_private, variable)))
    return false;
  // Programs carry values from one loop to the next in arrays, and under a static schedule in anything.
  const bool others_may_use_it = type->isScalarType() && !construct_.loop.fixes_assignment();
  int inside = 0;
  for_each_stmt(scope_, [&](const clang::Stmt* s) {
    const openmp_directive* directive = directive_of(s);
    if (directive && (directive->body == construct_.statement ||
                      (others_may_use_it && directive->kind() == omp::OMPD_for && !is_only_read(variable, s))))
      inside += mentions_of(variable, s);
  });
  return inside == mentions_of(variable, scope_);
}

std::vector<openmp_item> openmp_team::scratch(const std::set<const clang::FunctionDecl*>& functions) const {
  std::vector<openmp_item> found;
  std::set<const clang::ValueDecl*> seen;
  const variable_list outer = outer_variables(construct_.statement);
  for_each_stmt(construct_.statement, [&](const clang::Stmt* s) {
    const auto* variable = dyn_cast_or_null<clang::VarDecl>(named_by(s));
    if (!llvm::is_contained(outer, variable) || !seen.insert(variable).second) return;
    const auto* parameter = region_ || !may_own(variable) ? nullptr : dyn_cast<clang::ParmVarDecl>(variable);
    const clang::QualType buffer = parameter ? scratch_behind(parameter, functions) : clang::QualType();
    if (!buffer.isNull() || is_scratch(variable))
      found.push_back({.variable = variable, .original = cast<clang::Expr>(s), .buffer = buffer});
  });
  return found;
}

bool openmp_team::merges(const clang::ValueDecl* variable) const {
  if (!variable || is_threadprivate(variable)) return false;
  if (const openmp_item* item = region_ ? region_->item(variable) : nullptr;
      item && item->clause == omp::OMPC_reduction)
    return is_only_folded(variable, scope_, item->operation);
  if (!owns(variable)) return false;
  const auto merges_by = [&](fold operation) {
    if (!is_only_folded(variable, construct_.statement, operation)) return false;
    std::set<const clang::Stmt*> harmless = fold_forms(scope_, operation).targets;
    bool is_merged = false;
    for_each_stmt(scope_, [&](const clang::Stmt* s) {
      const auto* assignment = dyn_cast<clang::BinaryOperator>(s);
      if (assignment && assignment->getOpcode() == clang::BO_Assign) harmless.insert(base_name(assignment->getLHS()));
      const openmp_directive* directive = directive_of(s);
      if (!directive || (directive->kind() != omp::OMPD_critical && directive->kind() != omp::OMPD_atomic)) return;
      harmless.merge(fold_forms(s, operation).operands);
      is_merged |= names(s, variable);
    });
    return is_merged &&
           !contains(scope_, [&](const clang::Stmt* s) { return entity_of(s) == variable && !harmless.contains(s); });
  };
  using enum fold;
  return llvm::any_of(std::array{sum, product, bit_and, bit_or, bit_xor, all, any, least, greatest}, merges_by);
}

bool openmp_team::may_wait_by_hand(const std::set<const clang::FunctionDecl*>& functions) const {
  if (construct_.loop.binding != openmp_binding::current_team || !construct_.loop.has(omp::OMPC_nowait)) return false;
  if (region_) return reaches(scope_, may_wait);
  return llvm::any_of(functions, [](const clang::FunctionDecl* each) { return contains(each->getBody(), may_wait); });
}

} // namespace pcc::frontend
