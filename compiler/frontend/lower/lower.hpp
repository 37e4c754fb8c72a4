// From a marked loop's AST to the IR.
#pragma once

#include "frontend/source/function_spelling.hpp"
#include "frontend/source/marked_loop.hpp"
#include "frontend/source/sites.hpp"

namespace pcc::frontend {

/// How the rewritten source reaches one of the region's roots.
struct root_source {
  const clang::ValueDecl* variable = nullptr; ///< null for `this`
  bool named_in_loop = false;                 ///< the loop's own text names it, so its name works at the loop
  clang::QualType type;
  unsigned users = 0;                            ///< a bit for each of the fused loops that use it
  const clang::CXXRecordDecl* closure = nullptr; ///< of the lambda that names it, for a static variable out of reach
  std::string value; ///< if it is no variable: an integer expression, valid at the loop, for a temporary to hold
  std::optional<function_spelling> function; ///< if `variable` is one
};

/// Targets of indirect calls that a kernel leaves out, and why.
using unfit_targets = std::map<const clang::FunctionDecl*, ir::refusal>;

struct lowered_loop {
  ir::region region;
  std::vector<root_source> roots; ///< in the order of region.roots
  /// Closures that the host makes and the kernel reads, which must have the same layout in both compilers.
  std::set<const clang::CXXRecordDecl*> host_closures;
  /// Library functions that an error path calls by their symbols, and that the host compiler must be made to emit.
  std::vector<const clang::FunctionDecl*> inline_callees;
  std::vector<ir::refusal> refusals;
  std::set<std::string> explanation;
  struct inlined_target {
    const clang::FunctionDecl* function = nullptr;
    int first_site = 0, end_site = 0;
  };
  std::vector<inlined_target> targets;              ///< of indirect calls, each after those inside it
  std::set<int> awaiting_link;                      ///< the sites of the refusals that other files may lift
  std::set<const clang::ASTContext*> other_files;   ///< those whose code it has
  std::vector<std::pair<int, int>> exclusive_sites; ///< the half-open ranges under `omp atomic` and `omp critical`
  /// Private arrays and containers that the loop uses in place, so that no store to them may remain in its kernel.
  std::set<const clang::ValueDecl*> borrowed;
  bool trusts_private_copies = false; ///< an iteration does not see what the one before has left in some of them
  /// It makes spans or indexes inner arrays, whose bounds are lost on the way to arrays and offsets, as those of
  /// gathered rows are.
  bool has_inner_rows = false;
  bool has_exits = false; ///< so the program's own loop must be able to go on from any iteration
};

/// Makes IR functions of those that stand alone, inlines all others, and puts every variable in memory: the passes
/// clean that up. With `host_runs_init`, the loop's first clause has already run when the launch starts. `checks_rows`
/// is region::only_checks_rows.
lowered_loop lower(const marked_loop& loop, bool host_runs_init, bool checks_rows, sites& places,
                   const unfit_targets& unfit);

/// For a jump out of a marked loop.
ir::refusal early_exit(const std::string& keyword, const ir::location& where, const ir::location& loop);

} // namespace pcc::frontend
