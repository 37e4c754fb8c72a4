// Types and members that several files declare. Each file has an AST of its own, and the analysis follows calls into
// all.
#pragma once

#include "frontend/source/clang.hpp"

namespace pcc::frontend::sharing {

/// Apart from their outermost qualifiers.
bool are_same_type(clang::QualType a, clang::QualType b);

bool derives_from(const clang::CXXRecordDecl* derived, const clang::CXXRecordDecl* base);

} // namespace pcc::frontend::sharing
