// The operations of an `atomic_update`, as plain arithmetic on elements of any size.
#pragma once

#include "ir/expr.hpp"

namespace pcc::ir {

expr identity_of(op operation, type t);

/// Signed sums and products wrap, because the order in which they are taken is not the program's.
expr operate(op operation, const expr& a, const expr& b);

/// The type in which arithmetic on `t` is done.
type widened(type t);

} // namespace pcc::ir
