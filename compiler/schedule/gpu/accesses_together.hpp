// On a device, the loads and stores of all of a work-item's lanes at once.
#pragma once

#include "schedule/loops/lanes.hpp"

namespace pcc::schedule {

constexpr int widest_access = 16;

/// Does the loads of a run of statements before it, and each address only once. Accesses of unit stride along
/// `wide_index` become wide; its value in the first lane must be a multiple of the number of lanes.
class accesses_together {
public:
  accesses_together(context& c, lanes& group, variable* wide_index = nullptr)
      : context_(&c), group_(&group), wide_index_(wide_index) {}

  /// They refer to this object.
  lane_rules rules();

  /// What the plan must check for the wide accesses, or null if there are none.
  expr alignment() const;

private:
  block hoist_loads(block& run, const variable_set& varying);
  block sink_stores(block& run, const variable_set& varying);
  bool is_wide(const expr& offset, type t) const;
  std::vector<expr> piece_offsets(array* a, const expr& offset, type t);
  block load_each_once(variable* target, const expr& load);
  block load_wide(variable* target, const expr& load);
  block store_wide(const ir::store& write);

  context* context_;
  lanes* group_;
  variable* wide_index_;
  variable_set hoisted_, sunk_;
  std::map<expr, variable*, ir::expr_order> loaded_;
  std::set<expr, ir::expr_order> tests_;
};

} // namespace pcc::schedule
