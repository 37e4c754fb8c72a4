// A loop under OpenMP directives, and what their clauses say about its iterations.
#pragma once

#include "frontend/source/openmp_directives.hpp"

namespace pcc::parallelise {
struct parallel_loop;
} // namespace pcc::parallelise

namespace pcc::frontend {

struct lowered_loop;

/// Who would run the iterations. <pcc/openmp.h> has the same numbers.
enum class openmp_binding : std::uint8_t { new_team, new_league, current_team, current_league, tasks };

/// How far a kernel takes the directive's word.
enum class openmp_trust : std::uint8_t {
  none,       ///< it gives what one thread would
  memory,     ///< iterations do not meet in memory, and private arrays carry nothing from one to the next
  everything, ///< nor do private scalars
};

/// Directives with nothing between them, outermost first. They act as one combined construct.
struct openmp_nest {
  std::vector<const openmp_directive*> directives;

  /// Whether one of them has that construct, or that clause.
  template <class Part> bool has(Part part) const {
    return llvm::any_of(directives, [&](const openmp_directive* each) { return each->has(part); });
  }
  /// The expression of the innermost such clause, or null.
  const clang::Expr* argument(omp::Clause clause) const;

  /// Whether the program may know which thread gets which iteration.
  bool fixes_assignment() const;
  /// Whether any thread may take any iteration, in g++'s runtime too.
  bool frees_assignment() const;
  /// Whether some iterations run in order on one thread, however many threads there are.
  bool promises_order() const;
  /// What pcc does not model among the clauses, or nothing. A region around them may fix the size of their team.
  std::string obstacle(bool has_fixed_team = false) const;
};

struct openmp_loop : openmp_nest {
  openmp_binding binding = openmp_binding::new_team;
  openmp_nest around; ///< the other directives that enclose it in its function
  openmp_trust trust = openmp_trust::memory;
  /// Variables of which each thread has its own, and that have values only within an iteration.
  std::vector<openmp_item> scratch;
  std::set<const clang::Stmt*> skipped; ///< the launch has tested that these do nothing
  std::set<const clang::Stmt*> reports; ///< `if` statements that have the same effect without their conditions

  /// These come before the passes and after them, and may throw ir::refusal.
  std::function<void(lowered_loop&)> prepare;
  std::function<void(const lowered_loop&, const parallelise::parallel_loop&)> check;
};

/// Whether `code` names the variable, or the member of `*this`.
bool names(const clang::Stmt* code, const clang::ValueDecl* entity);
bool is_declared_in(const clang::ValueDecl* variable, const clang::Stmt* code);

/// The variable of <pcc/openmp.h> that a kernel reads in place of a call of `omp_get_thread_num`.
inline constexpr std::string_view openmp_thread_number = "pcc_openmp_thread_num";

} // namespace pcc::frontend
