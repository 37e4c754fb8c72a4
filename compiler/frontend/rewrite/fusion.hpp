// Adjacent loops over the same range as one kernel, which passes over their arrays once. Each keeps its own kernel
// too, for the launches in which their iterations depend on each other.
#pragma once

#include "frontend/lower/lower.hpp"
#include "frontend/source/source_editor.hpp"
#include "parallelise/parallel_loop.hpp"

namespace pcc::frontend {

/// The marked loops that follow this one, have its header and share a variable with those before them.
std::vector<follower> loops_to_fuse(const marked_loop& loop, const source_editor& editor);

/// The variables that are declared between the fused loops.
std::vector<const clang::VarDecl*> declared_between(const marked_loop& loop);

/// `launch`, with early copies of those variables around it. Edits their declarations to take over the copies' values.
std::string with_early_variables(const marked_loop& loop, const std::string& launch, source_editor& editor);

/// Whether the kernel of fused loops means what they do, wherever the tests of a launch let it run.
bool keeps_meaning(const lowered_loop& lowered, const parallelise::parallel_loop& compiled);

} // namespace pcc::frontend
