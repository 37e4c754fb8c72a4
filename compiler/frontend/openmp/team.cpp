#include "frontend/openmp/team.hpp"

#include "frontend/source/library_model.hpp"
#include "frontend/source/variable_uses.hpp"

namespace pcc::frontend {
namespace {

/// Whether a call prints, or updates a std::atomic.
bool shows_each_call(const clang::FunctionDecl* callee) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
  if (method && is_library(method) && identifier_of(method->getParent()).find("atomic") != std::string_view::npos)
    return !method->isConst();
  return is_std(callee->getReturnType().getNonReferenceType(), {"basic_ostream"}) ||
         role_of(callee) >= c_role::prints_memory;
}

/// The target of `x += y`, `++x`, `x = x + y` and their like.
const clang::Expr* updated_by(const clang::Stmt* s) {
  const auto* binary = dyn_cast<clang::BinaryOperator>(s);
  if (!binary || binary->getOpcode() != clang::BO_Assign) return target_of(s);
  const auto targets = outer_variables(binary->getLHS());
  return targets.empty() || mentions_of(targets[0], binary->getRHS()) > 0 ? binary->getLHS() : nullptr;
}

class team_finder {
public:
  explicit team_finder(const openmp_directives& directives) : directives_(directives) {}

  /// Who runs a statement: every thread, every thread in turn, or only one.
  enum class runners : std::uint8_t { all, in_turn, one };

  void search(const clang::Stmt* s, const openmp_region& in, runners who) {
    if (!s) return;
    llvm::ArrayRef<openmp_directive> inner = directives_.before(s);
    if (in.directive && s->getBeginLoc() == in.body->getBeginLoc())
      inner = inner.drop_front(in.directive - inner.data() + 1);
    for (const openmp_directive& each : inner) {
      const bool shares_loop = each.is({"for", "for simd"});
      if (shares_loop) note_shared_loop(each, s, in);
      if (shares_loop || each.is({"single", "master", "masked"})) who = runners::one;
      else if (each.is({"critical", "atomic"})) who = std::max(who, runners::in_turn);
      else if (!each.is({"barrier", "flush", "simd"}))
        needs.obstacle =
            fmt::format("its parallel region {} 'omp {}'", in.directive ? "has" : "calls a function with", each.name);
    }
    if (const clang::ValueDecl* named = named_by(s); named && directives_.is_threadprivate(named))
      needs.obstacle =
          fmt::format("its parallel region uses '{}', of which each thread has its own", identifier_of(named));

    const clang::FunctionDecl* callee = callee_of(s);
    if (who != runners::one &&
        ((callee && isa<clang::CallExpr>(s) && shows_each_call(callee)) || counts_threads(s, in, who)))
      needs.reason_for_threads = "its parallel region has an effect that each thread repeats";
    if (callee && seen_.emplace(callee, who).second) {
      if (role_of(callee) == c_role::asks_about_team)
        needs.reason_for_threads = fmt::format("its parallel region calls '{}'", identifier_of(callee));
      if (!is_library(callee))
        for (const clang::Stmt* code : code_of(callee)) search(code, {}, who);
    }
    for (const clang::Stmt* child : s->children()) search(child, in, who);
  }

  team_needs needs;

private:
  void note_shared_loop(const openmp_directive& directive, const clang::Stmt* loop, const openmp_region& in) {
    needs.shared_loops.insert(directive.start);
    for (const clang::VarDecl* variable : outer_variables(loop))
      if (in.is_per_thread(variable) && !(variable->getType()->isArithmeticType() && is_only_read(variable, loop)))
        partial_results_.insert(variable);
  }

  /// Whether `s` adds something to what the team shares, other than the thread's part of a loop's result.
  bool counts_threads(const clang::Stmt* s, const openmp_region& in, runners who) const {
    const clang::Expr* target = updated_by(s);
    if (!target && !isa<clang::CallExpr>(s)) return false;
    const auto used = outer_variables(s);
    const auto changed = target ? outer_variables(target) : used;
    const bool reduces = in.directive && llvm::any_of(changed, [&](const clang::VarDecl* variable) {
                           return in.directive->lists("reduction", variable) && !is_only_read(variable, s);
                         });
    const bool is_own = target && !changed.empty() && in.is_per_thread(changed[0]) &&
                        !changed[0]->getType()->isPointerType() && !changed[0]->getType()->isReferenceType();
    if (!reduces && (who != runners::in_turn || is_own)) return false;
    return llvm::none_of(used, [&](const clang::VarDecl* variable) {
      return partial_results_.contains(variable) && (!target || mentions_of(variable, target) == 0);
    });
  }

  const openmp_directives& directives_;
  std::set<std::pair<const clang::FunctionDecl*, runners>> seen_;
  std::set<const clang::VarDecl*> partial_results_;
};

} // namespace

bool openmp_region::is_per_thread(const clang::ValueDecl* variable) const {
  if (const auto* binding = dyn_cast_or_null<clang::BindingDecl>(variable)) variable = binding->getDecomposedDecl();
  const auto* declared = dyn_cast_or_null<clang::VarDecl>(variable);
  if (!directive) return !declared || declared->hasLocalStorage();
  if (!declared) return false;
  const bool is_inside = contains(body, [&](const clang::Stmt* s) {
    const auto* declaration = dyn_cast<clang::DeclStmt>(s);
    return declaration && llvm::is_contained(declaration->decls(), declared);
  });
  return is_inside ? declared->hasLocalStorage()
                   : directive->lists("private", declared) || directive->lists("firstprivate", declared);
}

openmp_region region_around(const clang::Stmt* s, const clang::FunctionDecl* function,
                            const openmp_directives& directives) {
  openmp_region found;
  for_each_stmt(function->getBody(), [&](const clang::Stmt* body) {
    for (const openmp_directive& each : directives.before(body))
      if (each.name == "parallel" && contains(body, [&](const clang::Stmt* part) { return part == s; }))
        found = {&each, body};
  });
  return found;
}

team_needs find_team_needs(const openmp_region& region, const openmp_directives& directives) {
  team_finder finder(directives);
  finder.search(region.body, region, team_finder::runners::all);
  if (region.directive->find("copyin")) finder.needs.obstacle = "its parallel region has a 'copyin' clause";
  return finder.needs;
}

} // namespace pcc::frontend
