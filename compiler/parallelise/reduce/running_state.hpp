// What the recognisers of reductions follow through a loop.
#pragma once

#include "analysis/effects.hpp"
#include <map>
#include <set>

namespace pcc::parallelise {

using analysis::variable_set;
using value_map = std::map<ir::variable*, ir::expr, ir::by_id>;

/// The variables, or the places in memory, in which a reduction keeps its state.
struct running_state {
  std::function<bool(const ir::expr&)> is_place;

  static running_state of(variable_set variables);
  bool is_read_by(const ir::expr& e) const { return ir::any_of(e, is_place); }
};

/// `sources`, and each variable that `body` computes from them.
variable_set derived_from(variable_set sources, const ir::block& body);

/// The variables that `part` assigns and that the rest of `whole` reads. `part` holds statements of `whole`.
variable_set read_elsewhere(const ir::block& part, const ir::block& whole);

ir::expr with_values(const ir::expr& e, const value_map& values);

/// `e` without the conversions that keep every value.
ir::expr bare(ir::expr e);

} // namespace pcc::parallelise
