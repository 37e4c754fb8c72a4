// A scan is a reducer whose running value the loop reads.
#pragma once

#include "parallelise/parallel_loop.hpp"
#include "parallelise/reduce/carried_variables.hpp"
#include "parallelise/reduce/reducing_loop.hpp"

namespace pcc::parallelise {

/// A variable to which each iteration applies a fold, or gives a fresh start.
struct scan_variable {
  fold how;
  bool restarts = false;
  variable_set inputs;   ///< the other such variables that its updates read
  std::size_t level = 0; ///< above those of the inputs

  /// Whether it only adds, so that it may place output.
  bool counts() const { return how.operation == ir::op::add && !restarts; }
};
using scan_map = std::map<ir::variable*, scan_variable, ir::by_id>;

/// Those of the `carried` variables of `body` that can be scans.
scan_map find_scans(ir::region& r, const ir::block& body, const variable_set& carried);

/// As reduce_variables, with scans for the variables that it would refuse. Fills in the kernel's `scan`.
scalar_reductions reduce_or_scan(ir::region& r, parallel_loop& out, const std::set<const ir::variable*>& results);

} // namespace pcc::parallelise
