// Adjacent loops over the same range as one kernel, which passes over their arrays once. Each keeps its own kernel
// too, for the launches in which their iterations depend on each other.
#pragma once

#include "frontend/lower.hpp"
#include "frontend/source_editor.hpp"
#include "transform/pipeline.hpp"

namespace pcc::frontend {

/// The marked loops that follow this one directly, have its header and share a variable with those before them.
std::vector<const clang::ForStmt*> loops_to_fuse(const marked_loop& loop, const source_editor& editor);

/// Whether the kernel of fused loops means what they do, wherever the tests of a launch let it run.
bool keeps_meaning(const lowered_loop& lowered, const transform::compiled_loop& compiled);

} // namespace pcc::frontend
