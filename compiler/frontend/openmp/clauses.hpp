// What a loop's clauses and exclusive sections ask of its kernel.
#pragma once

#include "frontend/lower/lower.hpp"
#include "frontend/openmp/construct.hpp"
#include "parallelise/parallel_loop.hpp"

namespace pcc::frontend {

/// Before the passes: tells them how far the directive vouches for the loop. Throws ir::refusal.
void apply_clauses(const loop_construct& construct, lowered_loop& lowered);

/// After them: throws ir::refusal if OpenMP's threads could run the loop, and its kernel never could.
void check_kernel(const lowered_loop& lowered, const parallelise::parallel_loop& compiled);

/// Whether the kernel may give another result than one thread would.
bool rests_on_directive(const lowered_loop& lowered, const parallelise::parallel_loop& compiled);

} // namespace pcc::frontend
