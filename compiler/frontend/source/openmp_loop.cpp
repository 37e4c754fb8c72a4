#include "frontend/source/openmp_loop.hpp"

#include "frontend/source/fold_forms.hpp"
#include "frontend/source/variable_uses.hpp"

namespace pcc::frontend {
namespace {

clang::OpenMPScheduleClauseKind schedule_of(const openmp_nest& nest) {
  const auto* clause = nest.directives.back()->node->getSingleClause<clang::OMPScheduleClause>();
  return clause ? clause->getScheduleKind() : clang::OMPC_SCHEDULE_unknown;
}

/// `map` and its like are hints, since the device shares the host's view of memory.
bool is_modelled(const clang::OMPClause* clause) {
  using namespace omp;
  if (isa<clang::OMPReductionClause>(clause)) return true;
  if (const auto* linear = dyn_cast<clang::OMPLinearClause>(clause))
    return linear->getModifier() == clang::OMPC_LINEAR_val;
  return llvm::is_contained(
      {OMPC_private,   OMPC_firstprivate, OMPC_lastprivate,   OMPC_shared,          OMPC_default,        OMPC_if,
       OMPC_schedule,  OMPC_collapse,     OMPC_num_threads,   OMPC_proc_bind,       OMPC_nowait,         OMPC_order,
       OMPC_bind,      OMPC_simdlen,      OMPC_safelen,       OMPC_aligned,         OMPC_nontemporal,    OMPC_allocate,
       OMPC_map,       OMPC_defaultmap,   OMPC_is_device_ptr, OMPC_has_device_addr, OMPC_device,         OMPC_depend,
       OMPC_num_teams, OMPC_thread_limit, OMPC_dist_schedule, OMPC_grainsize,       OMPC_num_tasks,      OMPC_nogroup,
       OMPC_untied,    OMPC_mergeable,    OMPC_priority,      OMPC_final,           OMPC_uses_allocators},
      clause->getClauseKind());
}

/// A launch evaluates some clauses once more, and others not at all.
bool has_effects(const clang::Expr* argument) {
  return reaches(argument, [](const clang::Stmt* s) {
    const clang::FunctionDecl* callee = callee_of(s);
    if (!isa<clang::CallExpr>(s) || (callee && callee->hasBody())) return target_of(s) != nullptr;
    return !callee || !(identifier_of(callee).starts_with("omp_") || callee->getBuiltinID() != 0);
  });
}

/// Whether making or destroying a copy runs code of the program's own.
bool has_own_special_members(clang::QualType type, bool is_copied) {
  const clang::CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return false;
  if (record->hasTrivialDestructor() &&
      (is_copied ? record->hasTrivialCopyConstructor() : record->hasTrivialDefaultConstructor()))
    return false;
  const auto is_own = [&](const clang::TemplateArgument& each) {
    return each.getKind() == clang::TemplateArgument::Type && has_own_special_members(each.getAsType(), is_copied);
  };
  if (is_library(record)) {
    const auto* container = dyn_cast<clang::ClassTemplateSpecializationDecl>(record);
    return container && llvm::any_of(container->getTemplateArgs().asArray(), is_own);
  }
  const auto runs = [&](const clang::CXXConstructorDecl* each) {
    return each->isUserProvided() && (is_copied ? each->isCopyConstructor() : each->isDefaultConstructor());
  };
  const auto in_part = [&](clang::QualType part) { return has_own_special_members(part, is_copied); };
  return llvm::any_of(record->ctors(), runs) ||
         (record->getDestructor() && record->getDestructor()->isUserProvided()) ||
         llvm::any_of(record->fields(), [&](const auto* each) { return in_part(each->getType()); }) ||
         llvm::any_of(record->bases(), [&](const auto& each) { return in_part(each.getType()); });
}

/// Whether one side of `omp scan` only folds into the variable and the other only reads it, as the serial loop would.
bool is_plain_scan(const openmp_item& item, const clang::Stmt* loop) {
  const auto* body = isa<clang::ForStmt>(loop) ? dyn_cast<clang::CompoundStmt>(body_of(loop)) : nullptr;
  const auto is_scan = [](const clang::Stmt* s) {
    return directive_of(s) && directive_of(s)->kind() == omp::OMPD_scan;
  };
  if (!body || llvm::none_of(body->body(), is_scan)) return false;
  bool is_input = directive_of(*llvm::find_if(body->body(), is_scan))->has(omp::OMPC_inclusive);
  return llvm::all_of(body->body(), [&](const clang::Stmt* s) {
    is_input ^= is_scan(s);
    return is_input ? is_only_folded(item.variable, s, item.operation) : is_only_read(item.variable, s);
  });
}

std::string obstacle_in(const openmp_item& item, const openmp_directive& directive, bool counts_copies) {
  if (!item.variable) return "pcc cannot tell what one of its clauses names";
  const std::string_view name = identifier_of(item.variable);
  const clang::QualType type = item.original->getType();
  if (item.clause != omp::OMPC_reduction) {
    if (has_own_special_members(type, item.clause == omp::OMPC_firstprivate))
      return fmt::format("each thread constructs and destroys its own '{}'", name);
    const bool is_carried =
        item.clause == omp::OMPC_lastprivate && directive.lists(omp::OMPC_firstprivate, item.variable) && counts_copies;
    return is_carried ? fmt::format("the last value of '{}' may depend on its thread's earlier iterations", name) : "";
  }
  if (item.is_scanned)
    return is_plain_scan(item, directive.body) ? "" : fmt::format("'{}' is not only scanned with its operator", name);
  if (is_only_folded(item.variable, directive.body, item.operation)) return "";
  if (counts_copies)
    return fmt::format("the reduction of '{}' may depend on how many threads share the loop, which a clause fixes",
                       name);
  if (item.is_part || type->isArrayType() || (!item.declared && !type->isRealType()))
    return fmt::format("the elements of '{}' are not only updated with the operator of their reduction", name);
  return "";
}

} // namespace

const clang::Expr* openmp_nest::argument(omp::Clause clause) const {
  for (const openmp_directive* each : llvm::reverse(directives))
    if (const clang::Expr* found = each->argument(clause)) return found;
  return nullptr;
}

bool openmp_nest::fixes_assignment() const {
  return schedule_of(*this) == clang::OMPC_SCHEDULE_static || schedule_of(*this) == clang::OMPC_SCHEDULE_runtime;
}

bool openmp_nest::frees_assignment() const {
  return schedule_of(*this) == clang::OMPC_SCHEDULE_dynamic || schedule_of(*this) == clang::OMPC_SCHEDULE_guided ||
         has(omp::OMPD_taskloop);
}

bool openmp_nest::promises_order() const {
  using namespace omp;
  const auto* chunk = argument(OMPC_schedule);
  const auto* written = chunk ? dyn_cast<clang::IntegerLiteral>(chunk->IgnoreParenImpCasts()) : nullptr;
  const bool has_one_thread = has(OMPD_target) && !has(OMPD_teams) && !has(OMPD_parallel);
  return fixes_assignment() || (chunk && !(written && written->getValue() == 1)) || has_one_thread ||
         llvm::any_of(std::array{OMPC_dist_schedule, OMPC_num_teams, OMPC_grainsize, OMPC_num_tasks, OMPC_final},
                      [&](Clause each) { return has(each); });
}

std::string openmp_nest::obstacle(bool has_fixed_team) const {
  const bool counts_copies = has_fixed_team || fixes_assignment() || has(omp::OMPC_num_threads) ||
                             has(omp::OMPC_num_teams) || has(omp::OMPC_num_tasks) || has(omp::OMPC_grainsize);
  for (const openmp_directive* directive : directives) {
    for (const clang::OMPClause* clause : directive->node->clauses()) {
      const std::string name = omp::getOpenMPClauseName(clause->getClauseKind()).str();
      if (isa<clang::OMPOrderedClause>(clause)) return "an 'ordered' clause makes iterations wait for each other";
      if (!is_modelled(clause)) return fmt::format("pcc does not translate this '{}' clause", name);
      if (directive->arguments.contains(clause) && has_effects(directive->arguments.at(clause)))
        return fmt::format("the expression of its '{}' clause may have an effect", name);
    }
    for (const openmp_item& item : directive->items)
      if (std::string found = obstacle_in(item, *directive, counts_copies); !found.empty()) return found;
  }
  return "";
}

bool is_declared_in(const clang::ValueDecl* variable, const clang::Stmt* code) {
  return contains(code, [&](const clang::Stmt* s) {
    const auto* declaration = dyn_cast<clang::DeclStmt>(s);
    return declaration && llvm::is_contained(declaration->decls(), variable);
  });
}

bool names(const clang::Stmt* code, const clang::ValueDecl* entity) {
  return contains(code, [&](const clang::Stmt* s) { return entity_of(s) == entity; });
}

} // namespace pcc::frontend
