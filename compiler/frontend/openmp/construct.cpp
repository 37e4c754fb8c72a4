#include "frontend/openmp/construct.hpp"

#include "frontend/source/fold_forms.hpp"
#include "frontend/source/variable_uses.hpp"

#include <llvm/Support/Regex.h>

namespace pcc::frontend {
namespace {

const openmp_directive* only_directive_in(const clang::Stmt* s) {
  const auto* braces = dyn_cast<clang::CompoundStmt>(s);
  return braces && braces->size() == 1 ? only_directive_in(braces->body_front()) : directive_of(s);
}

std::optional<clang::OpenMPBindClauseKind> bind_of(const openmp_directive& directive) {
  const auto* clause = directive.node->getSingleClause<clang::OMPBindClause>();
  return clause ? std::optional(clause->getBindKind()) : std::nullopt;
}

/// Whether its iterations may run on several threads, or on a device.
bool is_shared_out(const openmp_nest& nest, const openmp_nest& around) {
  const openmp_directive& last = *nest.directives.back();
  if (last.kind() == omp::OMPD_simd) return nest.has(omp::OMPD_target);
  if (!isa<clang::OMPLoopDirective>(last.node) || bind_of(last) == clang::OMPC_BIND_thread) return false;
  if (last.kind() != omp::OMPD_loop || bind_of(last) || nest.directives.size() > 1) return true;
  const openmp_directive* outer = around.directives.empty() ? nullptr : around.directives.back();
  const omp::Directive leaf = outer ? omp::getLeafConstructsOrSelf(outer->kind()).back() : omp::OMPD_unknown;
  return leaf == omp::OMPD_parallel || leaf == omp::OMPD_teams;
}

/// Nothing unless the directives, taken together, run each iteration once.
std::optional<openmp_binding> binding_of(const openmp_nest& nest, const openmp_nest& around) {
  std::string words;
  for (const openmp_directive* each : nest.directives) words += each->name() + " ";
  const auto is = [&](const std::string& pattern) { return llvm::Regex("^(" + pattern + ")(simd )?$").match(words); };
  if (is("(target )?teams (distribute (parallel for )?|loop )")) return openmp_binding::new_league;
  if (is("target |(target )?parallel (for |loop |(single|master|masked) taskloop )")) return openmp_binding::new_team;
  if (is("taskloop ")) return openmp_binding::tasks;
  if (is("distribute (parallel for )?")) return openmp_binding::current_league;
  if (is("for ")) return openmp_binding::current_team;
  if (!is("loop ")) return std::nullopt;
  const auto bind = bind_of(*nest.directives.back());
  const bool in_teams = bind ? bind == clang::OMPC_BIND_teams : !around.directives.back()->has(omp::OMPD_parallel);
  return in_teams ? openmp_binding::current_league : openmp_binding::current_team;
}

/// A launch takes the address of a variable by its plain name, and that of a member from `this`.
std::string hidden_copy(const loop_construct& made) {
  for (const openmp_directive* outer : made.loop.around.directives)
    for (const openmp_item& item : outer->items) {
      const auto* variable = dyn_cast_or_null<clang::VarDecl>(item.variable);
      if (!item.variable || (variable && variable->hasLocalStorage()) || isa<clang::BindingDecl>(item.variable))
        continue;
      const auto is_indirect = [&](const clang::Stmt* s) {
        const auto* name = dyn_cast<clang::DeclRefExpr>(s);
        return entity_of(s) == item.variable && (!name || name->hasQualifier());
      };
      if (contains(made.statement, is_indirect) ||
          (names(made.statement, item.variable) && is_named_by_callee(item.variable, made.statement)))
        return fmt::format("it uses the copy of '{}' that 'omp {}' makes, which a launch cannot name",
                           identifier_of(item.variable), outer->name());
    }
  return "";
}

bool is_query(const clang::Expr* e, std::initializer_list<std::string_view> routines) {
  const clang::FunctionDecl* callee = callee_of(e->IgnoreParenCasts());
  return callee && llvm::is_contained(routines, identifier_of(callee));
}

bool picks_first_thread(const clang::Expr* condition) {
  const auto* test = dyn_cast<clang::BinaryOperator>(condition->IgnoreParenImpCasts());
  if (test && test->getOpcode() == clang::BO_LAnd)
    return picks_first_thread(test->getLHS()) && picks_first_thread(test->getRHS());
  const auto* zero = test ? dyn_cast<clang::IntegerLiteral>(test->getRHS()->IgnoreParenImpCasts()) : nullptr;
  return zero && zero->getValue() == 0 && test->getOpcode() == clang::BO_EQ &&
         is_query(test->getLHS(), {"omp_get_thread_num", "omp_get_team_num"});
}

/// Whether `s` is like `if (omp_get_thread_num() == 0) threads = omp_get_num_threads();`. If so, its tests are added.
bool add_report(const clang::Stmt* s, const loop_construct& made, std::set<const clang::Stmt*>& tests) {
  const auto add = [&](const clang::Stmt* part) { return add_report(part, made, tests); };
  if (isa<clang::CompoundStmt>(s)) return llvm::all_of(s->children(), add);
  if (const auto* test = dyn_cast<clang::IfStmt>(s))
    return !test->getElse() && !test->getInit() && test->getCond() && picks_first_thread(test->getCond()) &&
           add(test->getThen()) && tests.insert(s).second;
  const auto* store = dyn_cast<clang::BinaryOperator>(s);
  if (!store || store->getOpcode() != clang::BO_Assign ||
      !is_query(store->getRHS(), {"omp_get_num_threads", "omp_get_num_teams", "omp_is_initial_device"}))
    return false;
  const clang::ValueDecl* target = entity_of(base_name(store->getLHS()));
  const auto varies = [&](const clang::Stmt* part) {
    const clang::ValueDecl* named = entity_of(part);
    return isa<clang::CallExpr>(part) || (named && named != target && !is_only_read(named, made.statement)) ||
           (named && is_declared_in(named, made.statement));
  };
  return target && mentions_of(target, made.statement) == 1 && !contains(store->getLHS(), varies);
}

/// The first thread takes the first iteration, and so is sure to reach a statement that all iterations reach.
std::set<const clang::Stmt*> find_reports(const loop_construct& made) {
  std::set<const clang::Stmt*> found;
  const auto jumps = [](const clang::Stmt* s) { return isa<clang::ContinueStmt, clang::GotoStmt>(s); };
  if (made.loop.frees_assignment() || made.loop.binding == openmp_binding::current_team ||
      made.loop.around.has(omp::OMPD_teams) || contains(made.statement, jumps))
    return found;
  const clang::Stmt* body = made.statement;
  for (unsigned k = cast<clang::OMPLoopDirective>(made.loop.directives.back()->node)->getLoopsNumber(); k > 0; --k) {
    body = body->IgnoreContainers();
    if (!isa<clang::ForStmt, clang::CXXForRangeStmt>(body)) return found;
    body = body_of(body);
  }
  const auto look_at = [&](const clang::Stmt* s) {
    if (std::set<const clang::Stmt*> tests; isa<clang::IfStmt>(s) && add_report(s, made, tests)) found.merge(tests);
  };
  isa<clang::CompoundStmt>(body) ? void(llvm::for_each(body->children(), look_at)) : look_at(body);
  return found;
}

class construct_finder {
public:
  explicit construct_finder(const clang::FunctionDecl* function) : function_(function) {}

  void search(const clang::Stmt* s) {
    if (!s || isa<clang::LambdaExpr>(s)) return;
    const openmp_directive* directive = directive_of(s);
    if (directive && add_loop(directive)) return;
    if (directive) around_.directives.push_back(directive);
    for (const clang::Stmt* child : s->children()) search(child);
    if (directive) around_.directives.pop_back();
  }

  std::vector<loop_construct> found;

private:
  /// Returns whether the directive shares out a loop, alone or with those that follow it at once.
  bool add_loop(const openmp_directive* first) {
    loop_construct made{.loop = {{{first}}}, .function = function_};
    openmp_loop& loop = made.loop;
    while (!isa<clang::OMPLoopDirective>(loop.directives.back()->node)) {
      loop.directives.push_back(only_directive_in(loop.directives.back()->body));
      if (!loop.directives.back()) return false;
    }
    if (!is_shared_out(loop, around_)) return false;
    loop.around = around_;
    made.statement = loop.directives.back()->body;
    const std::optional<openmp_binding> binding = binding_of(loop, around_);
    loop.binding = binding.value_or(loop.binding);
    if (!binding) made.obstacle = fmt::format("pcc does not translate 'omp {}'", first->name());
    else if (!isa<clang::ForStmt, clang::CXXForRangeStmt>(made.statement))
      made.obstacle = "another directive or an attribute stands between the loop and its directive";
    else made.obstacle = loop.obstacle(binding == openmp_binding::current_team && around_.has(omp::OMPC_num_threads));
    // The inner directives may do by themselves.
    if (!made.obstacle.empty() && loop.directives.size() > 1) return false;
    if (made.obstacle.empty()) made.obstacle = hidden_copy(made);
    if (made.obstacle.empty()) loop.reports = find_reports(made);
    found.push_back(std::move(made));
    return true;
  }

  const clang::FunctionDecl* function_;
  openmp_nest around_;
};

} // namespace

std::vector<loop_construct> find_loop_constructs(const clang::FunctionDecl* function) {
  construct_finder finder(function);
  if (!is_library(function)) finder.search(function->getBody());
  return std::move(finder.found);
}

bool is_named_by_callee(const clang::ValueDecl* variable, const clang::Stmt* code) {
  return contains(code, [&](const clang::Stmt* s) {
    return llvm::any_of(own_callee(s), [&](const clang::FunctionDecl* callee) {
      return reaches(code_of(callee), [&](const clang::Stmt* part) { return entity_of(part) == variable; });
    });
  });
}

} // namespace pcc::frontend
