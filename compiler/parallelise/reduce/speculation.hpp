// Each copy of a search takes its branch for the best that it has seen, which the serial loop may have passed over.
#pragma once

#include "analysis/definitions.hpp"
#include "parallelise/reduce/reductions.hpp"

namespace pcc::parallelise {

/// Whether evaluating the node `e` may fail for an iteration's data: it divides by data, or indexes with data.
bool may_trap(const ir::expr& e, const analysis::definitions& known, const ir::region& r);

/// Whether the node `e` indexes with data where the array's end is not known.
bool is_unbounded_look_up(const ir::expr& e, const analysis::definitions& known, const ir::region& r);

/// The node `e`, or 0 where it would trap. An unbounded look-up stays as it is.
ir::expr harmless(const ir::expr& e, const analysis::definitions& known, const ir::region& r);

/// Keeps such branches from failing where the serial loop would not take them. Returns what the host must do for the
/// winners, once the accumulators have their last values.
ir::block make_winners_harmless(carried_state& state, reductions& found);

/// What `body` does unless it stops at an error path that make_winners_harmless has taken over.
ir::block without_doubts(ir::block body, const carried_state& state);

} // namespace pcc::parallelise
