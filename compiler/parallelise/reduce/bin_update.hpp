// Recognises a branch whose outcome, for each bin, one iteration decides.
#pragma once

#include "analysis/accesses.hpp"
#include "parallelise/reduce/reductions.hpp"

namespace pcc::parallelise {

struct bin_update {
  const ir::stmt* place = nullptr;
  ir::expr before, test, after; ///< its condition is all three, and only `test` looks at the bin
  ir::array* array = nullptr;
  ir::expr offset;                       ///< of a member of the bin, in values that the condition has
  std::optional<contest> rule;           ///< without one, the first candidate wins
  ir::expr spoils;                       ///< whether this candidate would make the order of the others matter
  std::vector<analysis::access> members; ///< what the branch stores and `test` reads
  std::vector<analysis::access> stores;
  /// The test and the effects, with each place given by how it lies to `offset`. Updates with the same shape compete
  /// for the same bins. Empty if there is no such form.
  std::vector<ir::expr> shape;
};

/// `place` is a branch of `loop` that has only stores and assignments.
std::optional<bin_update> match_bin_update(const ir::region& r, const ir::counted_loop& loop, const ir::stmt& place);

/// The updates that compete for the bins of one array.
using bin_updates = std::vector<bin_update>;

/// Those of `loop` whose bins iterations may share. It moves what their tests need of the bins into the conditions.
std::vector<bin_updates> find_bin_updates(const ir::region& r, ir::counted_loop& loop);

/// Whether two touches may be of the same member of one array's elements.
bool may_be_same_member(const ir::touch& a, const analysis::access& b);

} // namespace pcc::parallelise
