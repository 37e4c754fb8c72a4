// Selections whose state is in bins: branches whose outcome, for each bin, one iteration decides.
#pragma once

#include "ir/region.hpp"
#include "parallelise/reduce/selection.hpp"

namespace pcc::parallelise {

struct bin_update {
  const ir::stmt* place = nullptr;
  selection rule;                         ///< with one key, or with none if the first candidate wins
  ir::touch bin;                          ///< a member of the bin, at an offset in values that the condition has
  ir::expr spoils;                        ///< whether this candidate would make the order of the others matter
  std::vector<ir::touch> members, stores; ///< what the test reads, and what the branch stores
  std::vector<ir::touch> stores_in_bin;   ///< those of `stores` whose places follow from the bin's
  /// The test and the effects, with each place given by how it lies to `bin`. Empty if there is no such form.
  std::vector<ir::expr> shape;
};

/// The updates that compete for the bins of one array. They have the same shape.
using bin_updates = std::vector<bin_update>;

/// Those of `loop` whose bins iterations may share. It moves what their tests need of the bins into the conditions.
std::vector<bin_updates> find_bin_updates(const ir::region& r, ir::counted_loop& loop);

} // namespace pcc::parallelise
