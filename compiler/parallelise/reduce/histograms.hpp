// Reductions into the elements of an array.
#pragma once

#include "ir/region.hpp"

namespace pcc::parallelise {

/// Makes atomic updates of `h[k] += x` and its like, where iterations may share `k`. Returns the arrays' names.
std::set<std::string> find_histograms(const ir::region& r, ir::counted_loop& loop);

} // namespace pcc::parallelise
