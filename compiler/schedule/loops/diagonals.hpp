// Inner loops that leave out one iteration, as `if (j != i)` does among all pairs.
#pragma once

#include "schedule/loops/nest.hpp"

namespace pcc::schedule {

/// The statements behind such a test, if that is all the loop does.
struct off_diagonal {
  const block* body = nullptr;
  expr test; ///< fails for at most one value of the loop's index
};

/// `changing` are the variables that the test must not use, apart from the loop's index.
std::optional<off_diagonal> off_diagonal_of(const ir::counted_loop& loop, variable_set changing);

/// Moves loads from behind such tests to before them, and arithmetic too, so that they can be shared or run in
/// lanes. Returns the launch constant under which some iteration makes each of those loads anyway.
expr open_diagonals(const context& c, nest& n);

} // namespace pcc::schedule
