// The least and the greatest value that an integer takes as loops run.
#pragma once

#include "ir/expr.hpp"

#include <map>

namespace pcc::analysis {

class bounds {
public:
  /// Bounds are i64 expressions made of what `is_invariant` accepts.
  explicit bounds(std::function<bool(const ir::expr&)> is_invariant) : is_invariant_(std::move(is_invariant)) {}

  /// Says that `index` runs from 0 to below `count`, which may use the indices of the loops that came before.
  void add_loop(const ir::variable* index, const ir::expr& count);

  /// Null if the i64 `e` depends on data, or if no close bound is known. They mean nothing where a loop is empty.
  ir::expr greatest(const ir::expr& e) const { return is_closed(e) ? of_sum(e, ir::op::maximum) : nullptr; }
  ir::expr least(const ir::expr& e) const { return is_closed(e) ? of_sum(e, ir::op::minimum) : nullptr; }

private:
  bool is_closed(const ir::expr& e) const;
  /// `end` is `maximum` for the upper bound, and `minimum` for the lower.
  ir::expr of_sum(const ir::expr& e, ir::op end) const;
  ir::expr of_factor(const ir::expr& e, ir::op end) const;

  std::function<bool(const ir::expr&)> is_invariant_;
  std::map<const ir::variable*, ir::expr> counts_; ///< the greatest, or null
};

} // namespace pcc::analysis
