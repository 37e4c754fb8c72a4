// Large static arrays, as the symbol table shows them.
#pragma once

#include "memory/loaded_object.hpp"

namespace pcc::runtime {

/// The object is never unloaded. If it is stripped, only the arrays that it exports are found.
void add_static_arrays(const loaded_object& program);

} // namespace pcc::runtime
