// Reductions over a window of several loops, as in a convolution, seen as one loop.
#pragma once

#include "schedule/loops/split.hpp"

namespace pcc::schedule {

struct flat_window {
  nest flat;
  expr condition; ///< a launch constant, which must hold
  /// A guard on a product has become a factor of zero. This comes after the loop, and undoes what that may change.
  block repair;
  std::vector<expr> quotients;
};

/// Nothing if the nest's one inner loop has neither a loop nor a guard in it.
std::optional<flat_window> flatten_window(context& c, const nest& n);

/// Puts the indices of the point at `position` in the place of those of `axes`. The last axis varies fastest.
/// Returns the quotients that this takes, each after those that it is made of.
std::vector<expr> spell_out_axes(block& body, const std::vector<axis>& axes, const expr& position);

} // namespace pcc::schedule
