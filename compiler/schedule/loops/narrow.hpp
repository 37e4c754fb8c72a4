// Index arithmetic in 32 bits, which a GPU does in one instruction instead of several.
#pragma once

#include "schedule/loops/nest.hpp"

namespace pcc::schedule {

struct narrowing {
  expr is_safe;         ///< a test for the plan
  variable_set indices; ///< of the loops whose counts that test bounds
};

/// Bounds every count, and every part of every offset that does not depend on data.
narrowing find_narrowing(const context& c, const std::vector<nest>& nests);

/// `body` is a schedule of those nests, with its derived variables.
block narrowed(const context& c, const variable_set& indices, block body);

} // namespace pcc::schedule
