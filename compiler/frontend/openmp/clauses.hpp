// What a directive's clauses and exclusive sections ask of its loop.
#pragma once

#include "frontend/lower/lower.hpp"
#include "parallelise/parallel_loop.hpp"

namespace pcc::frontend {

/// Before the passes: the loop's last values of private variables are dropped. Throws ir::refusal.
void apply_data_clauses(const marked_loop& loop, lowered_loop& lowered);

/// After them: throws ir::refusal unless what `atomic` and `critical` protect is safe without them.
void check_exclusive_sections(const lowered_loop& lowered, const parallelise::parallel_loop& compiled);

/// Throws ir::refusal if iterations may meet, unseen, in storage of which OpenMP gives each thread its own.
void check_thread_storage(const marked_loop& loop, const lowered_loop& lowered,
                          const parallelise::parallel_loop& compiled);

} // namespace pcc::frontend
