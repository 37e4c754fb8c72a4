// The limit on what grows with the pairs of a loop's accesses.
#pragma once

#include "ir/region.hpp"

namespace pcc::analysis {

/// Throws a refusal if the loop stores to one array at too many places that are no constant distance apart.
void check_size(const ir::region& r, const ir::counted_loop& loop);

} // namespace pcc::analysis
