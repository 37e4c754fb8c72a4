// The operations of an `atomic_update`, as plain arithmetic on elements of any size.
#pragma once

#include "ir/stmt.hpp"

namespace pcc::ir {

expr identity_of(op operation, type t);

/// Signed sums and products wrap, because the order in which they are taken is not the program's.
expr operate(op operation, const expr& a, const expr& b);

/// What `update` makes of the value `old`.
expr updated(const atomic_update& update, const expr& old);

/// The same as the atomic update `s`, for memory that no other thread touches.
block without_atomicity(const stmt& s);

/// The operation of `update`, if those of its kind give the same results in any order. `load` for one that only reads.
std::optional<op> commuting_operation(const atomic_update& update);

/// The type in which arithmetic on `t` is done.
type widened(type t);

/// The node `e`, for where the serial loop may never reach it: an integer division that would trap gives some value.
expr without_trap(const expr& e);

} // namespace pcc::ir
