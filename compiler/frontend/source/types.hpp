// What the objects of a type may lead to.
#pragma once

#include "frontend/source/clang.hpp"

namespace pcc::frontend {

/// `type`, its members and bases, theirs, and so on. A class of the library stands for the types that it is made for.
std::vector<clang::QualType> with_parts(clang::QualType type);

/// Whether a copy of such a value leads to the same things as the original.
bool shares(clang::QualType type);

bool is_own_class(clang::QualType type);
bool is_iterator(clang::QualType type);
bool is_atomic(clang::QualType type);

} // namespace pcc::frontend
