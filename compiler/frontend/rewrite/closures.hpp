// Rewrites the lambdas that reach a kernel, so that the host compiler makes the closures that the kernel expects.
#pragma once

#include "frontend/source/instantiation.hpp"
#include "frontend/source/marked_loop.hpp"
#include "frontend/source/sites.hpp"
#include "frontend/source/source_editor.hpp"

namespace pcc::frontend {

/// What the kernels of a translation unit need of its lambdas.
struct closure_needs {
  closure_set laid_out; ///< a kernel reads their captures
  closure_set numbered; ///< a site tells them apart
  /// Expressions to evaluate where the lambda is made.
  std::map<const clang::CXXRecordDecl*, std::set<std::string>> preludes;

  /// What <pcc/addresses.hpp> is to do for a lambda.
  struct note {
    std::uint64_t number = 0;
    std::string number_text, statements;
  };
  std::map<const clang::CXXRecordDecl*, note> noted;
};

void rewrite_closures(const closure_needs& needs, const found_loops& found, source_editor& editor, sites& places);

} // namespace pcc::frontend
