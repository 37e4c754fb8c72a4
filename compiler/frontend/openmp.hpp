// --openmp: OpenMP's loops as marked loops. Each keeps its directive, for the launches that the host must run.
#pragma once

#include "frontend/lower.hpp"
#include "frontend/openmp_directives.hpp"
#include "frontend/site.hpp"
#include "transform/pipeline.hpp"

namespace pcc::frontend {

/// Translates the loops that can go to a device, and warns about the others.
void translate_openmp(const openmp_directives& directives, const found_loops& found, site_context& context);

/// Before the passes: the loop's last values of private variables are dropped. Throws ir::refusal.
void apply_data_clauses(const marked_loop& loop, lowered_loop& lowered);

/// After them: throws ir::refusal unless what `atomic` and `critical` protect is safe without them.
void check_exclusive_sections(const lowered_loop& lowered, const transform::compiled_loop& compiled);

/// Throws ir::refusal if iterations may meet, unseen, in storage of which OpenMP gives each thread its own.
void check_thread_storage(const marked_loop& loop, const lowered_loop& lowered,
                          const transform::compiled_loop& compiled);

} // namespace pcc::frontend
