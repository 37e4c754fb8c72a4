// Gives large static variables pages of their own. The runtime can watch only pages that hold nothing else.
#pragma once

#include "frontend/source/source_editor.hpp"

namespace pcc::frontend {

/// Comes after all other edits, and touches no header that they leave alone. Returns whether the source now needs
/// <pcc/static_arrays.h>.
bool align_static_arrays(clang::ASTContext& ast, source_editor& editor);

} // namespace pcc::frontend
