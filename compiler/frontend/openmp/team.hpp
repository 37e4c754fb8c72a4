// What the threads of a parallel region have and do each for themselves, which is lost when one thread is left.
#pragma once

#include "frontend/source/openmp_directives.hpp"

namespace pcc::frontend {

struct openmp_region {
  const openmp_directive* directive = nullptr; ///< null in a function that a region calls
  const clang::Stmt* body = nullptr;

  /// Whether each thread has its own `variable`. Null stands for the object that `this` points to.
  bool is_per_thread(const clang::ValueDecl* variable) const;
};

/// The innermost region in `function` that holds `s`.
openmp_region region_around(const clang::Stmt* s, const clang::FunctionDecl* function,
                            const openmp_directives& directives);

struct team_needs {
  std::string obstacle;                         ///< why the region's loops must stay OpenMP, if they must
  std::string reason_for_threads;               ///< why one thread cannot stand for all, if it cannot
  std::set<clang::SourceLocation> shared_loops; ///< where each `omp for` starts
};

/// Looks in the functions that the region calls too.
team_needs find_team_needs(const openmp_region& region, const openmp_directives& directives);

} // namespace pcc::frontend
