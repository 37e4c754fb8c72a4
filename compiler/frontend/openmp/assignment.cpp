#include "frontend/openmp/assignment.hpp"

#include "frontend/source/library_model.hpp"
#include "frontend/source/variable_uses.hpp"

namespace pcc::frontend {
namespace {

/// Adds what `value` is picked from, by `?:`, `min` or `max`.
void add_candidates(const clang::Expr* value, std::set<const clang::Stmt*>& candidates) {
  constexpr std::array pickers{"min", "max", "fmin", "fmax", "fminf", "fmaxf"};
  value = value->IgnoreParenImpCasts();
  candidates.insert(value);
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(value))
    add_candidates(choice->getTrueExpr(), candidates), add_candidates(choice->getFalseExpr(), candidates);
  const clang::FunctionDecl* callee = callee_of(value);
  if (callee && is_library(callee) && llvm::is_contained(pickers, identifier_of(callee)))
    for (const clang::Expr* argument : cast<clang::CallExpr>(value)->arguments()) add_candidates(argument, candidates);
}

/// Whether the loop does nothing with the variable but rank it against other values, and replace it.
bool only_keeps_best(const clang::VarDecl* variable, const clang::Stmt* loop) {
  const auto names_it = [&](const clang::Stmt* part) { return named_by(part) == variable; };
  std::set<const clang::Stmt*> harmless;
  for_each_stmt(loop, [&](const clang::Stmt* part) {
    const auto* operation = dyn_cast<clang::BinaryOperator>(part);
    if (operation && (operation->isRelationalOp() ||
                      (operation->getOpcode() == clang::BO_Assign && names_it(operation->getLHS()->IgnoreParens()))))
      add_candidates(operation->getLHS(), harmless), add_candidates(operation->getRHS(), harmless);
  });
  return !contains(loop, [&](const clang::Stmt* part) { return names_it(part) && !harmless.contains(part); });
}

class assignment_finder {
public:
  assignment_finder(const openmp_region& region, const clang::FunctionDecl* function,
                    const openmp_directives& directives)
      : region_(region), function_(function), directives_(directives) {
    split(region.body);
    for (std::size_t known = SIZE_MAX; std::exchange(known, varying_.size()) != varying_.size();)
      for (const clang::Stmt* s : statements_)
        if (varies(s)) note_changes(s);
  }

  std::string reliance() {
    for (const clang::Stmt* loop : loops_)
      for (const clang::VarDecl* variable : outer_variables(loop)) {
        const openmp_directive& directive = directives_.before(loop).back();
        if (!region_.is_per_thread(variable) || directive.lists("private", variable) || counts(variable, loop))
          continue;
        if (may_differ(variable))
          return fmt::format("a loop in its parallel region uses '{}', which may differ between threads",
                             identifier_of(variable));
        if (!is_only_read(variable, loop) && may_rely_on_share(directive, variable, loop))
          return fmt::format("a schedule in its parallel region fixes which iterations change each thread's '{}'",
                             identifier_of(variable));
      }
    const auto divides_work = [&](const clang::Stmt* s) { return varies(s) && reaches(s, is_loop); };
    if (loops_.empty() || llvm::none_of(statements_, divides_work)) return "";
    return "its parallel region has a loop that may depend on the thread's number";
  }

private:
  bool is_shared_loop(const clang::Stmt* s) const {
    return is_loop(s) &&
           llvm::any_of(directives_.before(s), [](const openmp_directive& each) { return each.has_word("for"); });
  }

  /// OpenMP makes all threads go the same way through what surrounds an `omp for`.
  void split(const clang::Stmt* s) {
    if (!s) return;
    if (is_shared_loop(s)) return loops_.push_back(s);
    if (!contains(s, [&](const clang::Stmt* part) { return is_shared_loop(part); })) return statements_.push_back(s);
    for (const clang::Stmt* child : s->children()) split(child);
  }

  bool may_differ(const clang::VarDecl* variable) const {
    return varying_.contains(variable) ||
           (region_.is_per_thread(variable) && !is_changed_only_by_name(variable, function_));
  }

  /// Whether `s` may do different things in different threads, other than with their parts of a loop's result.
  bool varies(const clang::Stmt* s) const {
    const auto runs_on_one_thread = [&](const clang::Stmt* part) {
      return llvm::any_of(directives_.before(part),
                          [](const openmp_directive& each) { return each.is({"single", "master", "masked"}); });
    };
    const auto changes_own = [&](const clang::VarDecl* variable) {
      return region_.is_per_thread(variable) && !is_only_read(variable, s);
    };
    const auto used = outer_variables(s);
    return llvm::any_of(used, [&](const clang::VarDecl* variable) { return may_differ(variable); }) ||
           (contains(s, runs_on_one_thread) && llvm::any_of(used, changes_own)) ||
           reaches(s, [](const clang::Stmt* part) {
             const clang::FunctionDecl* callee = callee_of(part);
             return isa<clang::CallExpr>(part) && (!callee || role_of(callee) == c_role::asks_about_team ||
                                                   !(callee->hasBody() || is_library(callee)));
           });
  }

  void note_changes(const clang::Stmt* s) {
    for (const clang::VarDecl* variable : outer_variables(s))
      if (region_.is_per_thread(variable) && !is_only_read(variable, s)) varying_.insert(variable);
    if (const auto* declaration = dyn_cast<clang::DeclStmt>(s))
      varying_.insert(declaration->decl_begin(), declaration->decl_end());
  }

  static bool counts(const clang::VarDecl* variable, const clang::Stmt* loop) {
    const auto* counted = dyn_cast<clang::ForStmt>(loop);
    return counted && !is_only_read(variable, counted->getInc());
  }

  /// Compilers choose a static schedule by default, and programs that count for each thread rely on that. One that only
  /// keeps a best value gets the same best from any.
  static bool may_rely_on_share(const openmp_directive& directive, const clang::VarDecl* variable,
                                const clang::Stmt* loop) {
    if (const openmp_directive::clause* schedule = directive.find("schedule"))
      return llvm::is_contained(schedule->tokens, "static") || llvm::is_contained(schedule->tokens, "runtime");
    return !only_keeps_best(variable, loop);
  }

  const openmp_region& region_;
  const clang::FunctionDecl* function_;
  const openmp_directives& directives_;
  std::vector<const clang::Stmt*> loops_, statements_; ///< each `omp for`, and the largest statements without one
  std::set<const clang::Decl*> varying_;
};

} // namespace

std::string find_reliance_on_assignment(const openmp_region& region, const clang::FunctionDecl* function,
                                        const openmp_directives& directives) {
  return assignment_finder(region, function, directives).reliance();
}

} // namespace pcc::frontend
