// The marked loop while its variables become a reducer.
#pragma once

#include "ir/region.hpp"
#include "parallelise/reduce/reducer.hpp"

namespace pcc::parallelise {

struct scalar_reductions : reducer {
  using reducer::reducer;

  ir::block finish; ///< gives the loop's variables their last values, where other accumulators stand in for them
  /// Boolean accumulators that become true if the loop was no reduction after all, each with a message.
  std::vector<std::pair<ir::variable*, std::string>> faults;
  /// Conditions on host values under which the loop must run in order, each with the reason.
  std::vector<std::pair<ir::expr, std::string>> obstacles;
  std::vector<std::string> explanation;
};

struct reducing_loop {
  ir::region& region;
  ir::block& body;
  value_map starts;
  scalar_reductions found;
  variable_set outlive; ///< what a later iteration, or the code after the loop, may read

  ir::expr start_of(ir::variable* v) const { return starts.contains(v) ? starts.at(v) : ir::zero(v->type); }
};

} // namespace pcc::parallelise
