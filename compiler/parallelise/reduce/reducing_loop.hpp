// The marked loop while its variables become a reducer.
#pragma once

#include "ir/region.hpp"
#include "parallelise/reduce/reducer.hpp"

namespace pcc::parallelise {

struct scalar_reductions : reducer {
  using reducer::reducer;

  ir::block finish; ///< gives the loop's variables their last values, where other accumulators stand in for them
  /// Conditions on the accumulators under which the launch's result is of no use, each with a message.
  std::vector<std::pair<ir::expr, std::string>> faults;
  bool needs_undo = false; ///< a fault is no error of the program's, so the loop must be able to start again
  /// Conditions on host values under which the loop must run in order, each with the reason.
  std::vector<std::pair<ir::expr, std::string>> obstacles;
  std::vector<std::string> explanation;

  /// A boolean accumulator that is true if any copy has set it.
  ir::variable* add_flag(const std::string& name) {
    ir::variable* flag = names->new_variable(name, ir::type::boolean);
    add(flag, ir::boolean(false), ir::boolean(false));
    combine.push_back({ir::assign{flag, ir::either(ir::use(flag), other(ir::use(flag)))}});
    return flag;
  }

  /// If `condition` holds after the launch, that is undone and the loop runs in order.
  void add_retry(const ir::expr& condition, const std::string& reason) {
    faults.emplace_back(condition, reason);
    needs_undo = true;
  }
};

struct reducing_loop {
  ir::region& region;
  ir::block& body;
  value_map starts;
  scalar_reductions found;
  variable_set outlive; ///< what a later iteration, or the code after the loop, may read
  variable_set real_sums;
  std::vector<variable_set> real_products; ///< the parts of each

  ir::expr start_of(ir::variable* v) const { return starts.contains(v) ? starts.at(v) : ir::zero(v->type); }
};

} // namespace pcc::parallelise
