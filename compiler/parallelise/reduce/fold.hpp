// Reductions that apply one associative and commutative operation to a running value.
#pragma once

#include "parallelise/reduce/running_state.hpp"
#include <string_view>

namespace pcc::parallelise {

/// Follows a running value through expressions, and finds the one operation that they all apply to it.
class fold {
public:
  /// The running value has type `t`. What is compared with it may use the variables that `body` assigns once.
  fold(ir::type t, running_state running, const ir::block& body)
      : type_(t), running_(std::move(running)), body_(&body) {}

  /// Whether `e` is the running value with the operation applied any number of times.
  bool carries(const ir::expr& e);
  /// Whether `body` does nothing with the running variables but carry them.
  bool only_carries(const ir::block& body);
  /// Whether the conversions on the way suit the operation.
  bool is_sound() const;

  bool is_logical() const;
  /// In another order it easily overflows, or meets `0 * inf`.
  bool is_real_product() const { return ir::is_float(type_) && operation == ir::op::multiply; }
  /// Null for an operation that leaves any value alone when it meets that value again.
  ir::expr identity() const;
  /// The operation on two values of the fold's type, with its treatment of NaN.
  ir::expr apply(const ir::expr& a, const ir::expr& b) const;
  /// Such as "a sum".
  std::string_view name() const;

  /// add, multiply, minimum, maximum, a bitwise or logical operation, or not_equal for an exclusive or of booleans.
  std::optional<ir::op> operation;
  bool skips_nan = false; ///< it is fmin or fmax
  bool compares = false;  ///< it keeps or replaces the value by a comparison
  bool takes_nan = false; ///< a NaN wins such a comparison, so the order of the values matters

private:
  bool applies(ir::op o);
  /// Whether the fold's type holds it. Truncating a minimum would make the order matter.
  bool fits(const ir::expr& candidate) const;
  bool one_carries(const ir::expr& a, const ir::expr& b);
  bool carries_choice(const ir::expr& condition, const ir::expr& value, const ir::expr& kept);

  ir::type type_;
  running_state running_;
  const ir::block* body_;
  std::vector<ir::type> types_; ///< that the value passes through
  bool tested_ = false;         ///< it was compared with zero
};

/// The fold that `body` applies to `v` in any order, if no other of the variables that `outlive` an iteration sees
/// the running value.
std::optional<fold> match_fold(const ir::block& body, ir::variable* v, const variable_set& outlive);

/// The identity of an operation. Unlike that of an atomic update, that of a comparison is no NaN.
ir::expr neutral(ir::op operation, ir::type t);

} // namespace pcc::parallelise
