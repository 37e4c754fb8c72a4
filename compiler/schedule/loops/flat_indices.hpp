// A marked loop over all the elements of a matrix, which finds its row and column as `k / n` and `k % n`.
#pragma once

#include "schedule/loops/nest.hpp"

namespace pcc::schedule {

/// Gives such a nest an axis for each. Returns the launch constant under which that is right.
expr split_flat_index(context& c, nest& n);

} // namespace pcc::schedule
