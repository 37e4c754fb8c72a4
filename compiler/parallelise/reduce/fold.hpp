// Expressions that apply one associative operation to a running value.
#pragma once

#include "ir/stmt.hpp"

#include <set>

namespace pcc::parallelise {

/// Follows a running value through expressions, and finds the one operation that they all apply to it.
class fold {
public:
  /// `is_running` says whether a leaf stands for the running value, which has type `t`. The values that are
  /// compared with it may use the variables that `body` assigns once.
  fold(ir::type t, std::function<bool(const ir::expr&)> is_running, const ir::block& body)
      : type_(t), is_running_(std::move(is_running)), body_(&body) {}

  bool is_tainted(const ir::expr& e) const { return ir::any_of(e, is_running_); }

  /// Whether `e` is the running value with the operation applied any number of times.
  bool carries(const ir::expr& e);

  /// Whether `condition ? value : kept` does, where the condition looks at the running value `kept`.
  bool carries(const ir::expr& condition, const ir::expr& value, const ir::expr& kept);

  /// Whether the conversions on the way suit the operation.
  bool is_sound() const;

  /// Whether `body` does nothing with the variables of `group`, which are the running ones, but carry them. It may
  /// turn branches into selects.
  bool only_carries(ir::block& body, const std::set<const ir::variable*>& group);

  /// The operation `o` on two values of at least 32 bits, with this fold's treatment of NaN.
  ir::expr apply(ir::op o, const ir::expr& a, const ir::expr& b) const;

  /// add, multiply, minimum, maximum, a bitwise or logical operation, or not_equal for an exclusive or of booleans.
  std::optional<ir::op> operation;
  bool skips_nan = false;    ///< it is fmin or fmax
  bool may_take_nan = false; ///< set this to accept a comparison that a NaN wins
  bool takes_nan = false;    ///< there was one

private:
  bool applies(ir::op o);
  bool one_carries(const ir::expr& a, const ir::expr& b);

  ir::type type_;
  std::function<bool(const ir::expr&)> is_running_;
  const ir::block* body_;
  std::vector<ir::type> types_; ///< that the value passes through
  bool tested_ = false;         ///< it was compared with zero
  bool compared_ = false;       ///< it was kept or replaced by a comparison
};

/// `v`, and each variable that is computed from it.
std::set<const ir::variable*> derived_from(const ir::variable* v, const ir::block& body);

} // namespace pcc::parallelise
