// An access in the form that pcc_measure takes.
#pragma once

#include "analysis/alternatives.hpp"

namespace pcc::emit {

struct footprint {
  /// A condition on the indices: `value` is at least zero, or is not zero.
  struct constraint {
    analysis::affine value;
    bool excludes_zero = false;
  };

  analysis::affine offset;
  std::vector<ir::expr> counts; ///< null where the constraints give the limit
  std::vector<constraint> constraints;
  bool exact = true; ///< the constraints say all that decides whether the access happens
};

/// Nothing if the offset is not affine in loops whose counts are.
std::optional<footprint> footprint_of(const ir::polynomial& offset, const analysis::domain& in, const ir::region& r);

/// The same, or else over more iterations: with the greatest count of each loop.
std::optional<footprint> footprint_within(const ir::polynomial& offset, analysis::domain in, const ir::region& r);

/// The footprints of an access's alternatives, which each launch joins into one box.
struct hull {
  struct assumption {
    footprint value;
    std::int64_t least = 0, most = 0;
  };

  std::vector<footprint> parts; ///< the box has the strides of the first, which follows the most loops
  std::vector<assumption> assumptions;
};

std::optional<hull> hull_of(const analysis::alternatives& picked, const ir::region& r);

} // namespace pcc::emit
