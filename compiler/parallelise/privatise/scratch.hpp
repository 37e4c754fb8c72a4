// Arrays that all iterations share, though each fills one before it reads it.
#pragma once

#include "analysis/dependences.hpp"

namespace pcc::parallelise {

struct scratch_arrays {
  std::vector<analysis::dependences::limit> limits; ///< when one is not scratch after all
  std::vector<std::string> explanation;
  /// For each, whether only the launch can tell that no iteration reads what an earlier one has left.
  std::map<const ir::array*, bool, ir::by_id> arrays;
};

/// Gives each iteration its own copy of such arrays. The user's ends as the serial loop leaves it. Throws a refusal
/// for a bare pointer of which data decides how much is used.
scratch_arrays privatise_scratch(ir::region& r, ir::counted_loop& loop);

} // namespace pcc::parallelise
