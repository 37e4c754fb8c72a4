// When two accesses to one array touch the same bytes in different iterations.
#pragma once

#include "analysis/accesses.hpp"

namespace pcc::analysis {

/// Its conditions are on host values.
struct conflict {
  bool analysed = false;    ///< false if an address is beyond the analysis: then the rest means nothing
  bool approximate = false; ///< the conditions may also hold where there is no conflict
  /// Rows may run into each other, so that `at_level` may miss a conflict.
  ir::expr undecided = ir::boolean(false);
  /// For each of the outermost loops: there is a conflict between two of its iterations.
  std::vector<ir::expr> at_level;
  /// The same for all host values with which the loops are not trivially short.
  std::vector<bool> always_at_level;
  /// The second access's iteration of the marked loop minus the first's, if the conflicts agree on it.
  std::optional<std::int64_t> distance;
};

/// Whether the accesses are to different members of the elements, which needs no solver.
bool are_different_members(const access& a, const access& b);

/// Both accesses must be inside the same `levels` loops. Unless it is `worth_solving`, a pair is left undecided.
conflict find_conflict(const access& a, const access& b, std::size_t levels, const ir::region& r, bool worth_solving);

} // namespace pcc::analysis
