// A prepass is a loop of its own that runs before the marked one, and changes none of the program's data. It leaves
// numbers in slots, and longer results in arrays, that last until the marked loop is over.
#pragma once

#include "parallelise/parallel_loop.hpp"
#include "parallelise/scan/store_free.hpp"

namespace pcc::parallelise {

/// A loop with the host values and the range of `r`, which runs `slice`. It makes sure that `r` agrees with it.
ir::region new_prepass(ir::region& r, parallel_loop& out, const store_free_slice& slice, const std::string& suffix);

int new_slot(parallel_loop& out);
ir::expr read_slot(ir::region& r, int slot, ir::type t = ir::type::i64);
/// Makes `v` start from the slot's value, and leave its last value there.
void bind_to_slot(ir::region& r, ir::variable* v, int slot);
/// Leaves the value that `e` has after the loop in a new slot.
int keep_in_slot(ir::region& r, parallel_loop& out, const ir::expr& e);

/// What the statements before the marked loop leave in variables.
value_map values_before_loop(ir::region& r);

/// Puts a statement just before the marked loop.
void before_loop(ir::region& r, ir::variable* v, const ir::expr& value);

/// Makes `a` one of the region's arrays. It starts as zeros, in the first of the loops that uses it.
void share_array(ir::region& r, ir::array* a, const ir::expr& bytes);

/// For a prepass that may compute from values which the serial loop never has. Nothing in it can then trap, but for
/// loads at affine offsets, whose ranges the launch tests.
void make_safe(ir::region& prepass);

/// Whether the loop may change what `slice` reads, in which case the prepass runs on old values before the launch finds
/// that out.
bool may_be_misled(ir::region& r, const ir::block& slice);

} // namespace pcc::parallelise
