// Scalar and array expansion: what an iteration hands from one of its parts to the next goes through scratch memory, so
// that a contraction among those parts can be a nest of its own. Attention is two contractions around a softmax.
#pragma once

#include "schedule/loops/distribute.hpp"

namespace pcc::schedule {

struct expansion {
  /// They see each expanded variable as a global array.
  phases parts;
  std::vector<std::pair<array*, expr>> starts; ///< of those arrays, in the scratch memory
  expr scratch_bytes;

  /// Gives those arrays their places.
  void place(const context& c, block& body) const;
  /// For a condition of the plan, which may ask how they are aligned.
  expr placed(const expr& condition) const;
};

/// Nothing unless some inner loop with a loop in it becomes an axis.
std::optional<expansion> expand(context& c, const nest& n);

} // namespace pcc::schedule
