// Selections among the marked loop's variables: arg-reductions and first hits.
#pragma once

#include "parallelise/reduce/reducing_loop.hpp"

namespace pcc::parallelise {

/// Adds the selections that the `keys` decide, and puts their members into `done`. Returns a key that is part of none,
/// or null.
const ir::variable* add_arg_reductions(reducing_loop& loop, const variable_set& keys, variable_set& done);

} // namespace pcc::parallelise
