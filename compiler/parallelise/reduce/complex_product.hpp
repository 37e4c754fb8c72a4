// Two variables that the loop only multiplies by complex numbers, as the parts of one.
#pragma once

#include "parallelise/reduce/reducing_loop.hpp"

namespace pcc::parallelise {

/// Whether `v` and one other variable are such parts. If so, it adds them to the reducer.
bool add_complex_product(reducing_loop& loop, ir::variable* v);

} // namespace pcc::parallelise
