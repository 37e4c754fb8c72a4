// Scratch that each thread declares in one function, and hands to another that has an `omp for`.
#pragma once

#include "frontend/source/openmp_loop.hpp"

namespace pcc::frontend {

/// Whether its declaration leaves a local variable without a value.
bool starts_undefined(const clang::VarDecl* variable);

/// The type of the largest array that any caller passes, if each passes one of its own that serves for nothing but the
/// iterations of such loops. Null otherwise. `functions` are those of the file.
clang::QualType scratch_behind(const clang::ParmVarDecl* parameter,
                               const std::set<const clang::FunctionDecl*>& functions);

} // namespace pcc::frontend
