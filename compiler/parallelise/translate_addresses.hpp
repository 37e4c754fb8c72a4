// Following loaded pointers into a packed copy of what they reach.
#pragma once

#include "ir/kernel.hpp"

namespace pcc::parallelise {

/// Makes `rows`, whose offsets are host addresses, a packed copy of that memory. Adds it to the kernel's arrays, and
/// then the table that maps one to the other, as pcc_launch_gathered fills it.
void translate_addresses(ir::kernel& k, ir::array* rows);

} // namespace pcc::parallelise
