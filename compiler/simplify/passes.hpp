// The passes that turn the front end's literal translation into plain loops over scalars and arrays. Each is one
// file, and returns whether it changed anything. driver/pipeline.cpp gives their order.
#pragma once

#include "analysis/liveness.hpp"
#include "ir/region.hpp"

namespace pcc::simplify {

/// Whether `e` tests that its first operand points into the iteration's own memory. Resolving pointers answers that.
inline bool asks_if_own(const ir::expr& e) { return e->callee == ir::intrinsic::external && e->name == "is_own"; }

/// Whether `e` is its second operand, a pointer that is followed only if the first holds. For the host, which loads
/// ahead of any test, it is otherwise the third.
inline bool is_guarded_pointer(const ir::expr& e) {
  return e->callee == ir::intrinsic::external && e->name == "only_if";
}

/// Replaces each call by a copy of its function's body.
bool inline_calls(ir::region& r);

/// Turns each thread array that is only touched at constant offsets into variables.
bool split_objects(ir::region& r);

/// Replaces variables by the constants, copies and pointers that they hold, and writes addresses, counts and
/// comparisons in terms of loop indices and host values where that is possible.
bool propagate(ir::region& r);

/// Turns early exits into branches, and branches that choose one value into selects.
bool simplify_control(ir::region& r);

/// Removes what has no effect on memory or on the variables in `live_out`.
bool remove_dead_code(ir::block& body, const std::set<const ir::variable*>& live_out,
                      const analysis::marked_loop& kept = {});

/// Moves each value that has one use to that use, and does so for `loads` too if that is set.
bool inline_values(ir::region& r, bool loads);

/// Makes host values of the memory at invariant addresses. Until `last`, it leaves what may be part of an array.
/// If the code `may_be_void`, as after an abort is hoisted, no load is sure to be one that the program makes.
bool promote_uniform_loads(ir::region& r, bool last, bool may_be_void);

/// Gives loops a count, and writes the variables that step with them in terms of their index.
bool count_loops(ir::region& r);

/// Throws a refusal unless the marked loop has a count, and is one of the region's own statements.
void check_counted(const ir::region& r);

/// Says why the marked loop has no count.
ir::refusal explain_uncounted(const ir::region& r);

/// Unrolls the short loops whose index keeps a small object out of registers.
bool unroll_short_loops(ir::region& r);

/// Makes arrays of the host of the largest constant tables, until the rest fit in a device's constant memory.
void move_tables(ir::region& r);

/// Replaces pointers by arrays and offsets. Throws a refusal.
void resolve_pointers(ir::region& r);

/// Throws a refusal if the loop uses the result of a call that prints.
void check_printing(const ir::region& r);

/// Drops the results of atomic updates that nothing reads, and the fences that order nothing.
void relax_atomics(ir::region& r);

/// Leaves to the host the costly parts of `body` that are the same in every iteration.
void hoist_invariants(ir::region& r, ir::block& body);

} // namespace pcc::simplify
