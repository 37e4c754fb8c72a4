// Arrays that all iterations share, though each fills one before it reads it.
#pragma once

#include "analysis/dependences.hpp"

namespace pcc::analysis {

struct scratch_arrays {
  std::vector<dependences::limit> limits; ///< when one is not scratch after all
  std::vector<std::string> explanation;
};

/// Gives each iteration its own copy of such arrays. The last iteration also writes the user's. Throws a refusal for
/// one whose last contents matter and depend on data.
scratch_arrays privatise_scratch(ir::region& r, ir::counted_loop& loop);

} // namespace pcc::analysis
