#include "ir/updates.hpp"

#include <limits>

namespace pcc::ir {

expr identity_of(op operation, type t) {
  const auto greatest = static_cast<std::int64_t>(~std::uint64_t{0} >> (64 - 8 * size_of(t) + (is_signed(t) ? 1 : 0)));
  const expr not_a_number = is_float(t) ? real(std::numeric_limits<double>::quiet_NaN(), t) : nullptr;
  switch (operation) {
  case op::add: return is_float(t) ? real(-0.0, t) : zero(t);
  case op::multiply: return convert(t, integer(1));
  case op::bit_and: return integer(-1, t);
  case op::minimum: return is_float(t) ? not_a_number : integer(greatest, t);
  case op::maximum: return is_float(t) ? not_a_number : integer(is_signed(t) ? ~greatest : 0, t);
  default: return zero(t);
  }
}

expr operate(op operation, const expr& a, const expr& b) {
  if (operation == op::exchange) return b;
  const type t = a->type;
  const bool ordered = operation == op::minimum || operation == op::maximum;
  if (is_float(t))
    return ordered ? call(t, operation == op::minimum ? intrinsic::fmin : intrinsic::fmax, {a, b})
                   : binary(operation, a, b);
  const type wide = ordered ? widened(t) : unsigned_of(widened(t));
  return convert(t, binary(operation, convert(wide, a), convert(wide, b)));
}

expr updated(const atomic_update& update, const expr& old) {
  const auto bits = [](const expr& e) {
    return convert(unsigned_of(widened(e->type)), bit_cast(unsigned_of(e->type), e));
  };
  const expr value = operate(update.operation, old, update.value);
  if (update.keeps_nan) return select(call(type::boolean, intrinsic::isnan, {old}), old, value);
  return update.expected ? select(equal(bits(old), bits(update.expected)), value, old) : value;
}

block without_atomicity(const stmt& s) {
  const atomic_update& update = *s.as<atomic_update>();
  const expr old = load(update.value->type, update.target, update.offset, s.where);
  block plain{
      {store{update.target, update.offset, updated(update, update.result ? use(update.result) : old)}, s.where}};
  if (update.result) plain.insert(plain.begin(), {assign{update.result, old}, s.where});
  return plain;
}

std::optional<op> commuting_operation(const atomic_update& update) {
  if (update.result && update.operation == op::bit_or && constant_of(update.value) == 0) return op::load;
  if (update.result || update.expected || update.operation == op::exchange) return std::nullopt;
  return update.operation;
}

expr without_trap(const expr& e) {
  if ((e->op != op::divide && e->op != op::remainder) || is_float(e->type)) return e;
  const expr &a = e->operands[0], &b = e->operands[1];
  if (constant_of(b) > 0) return e;
  const expr by_minus_one = e->op == op::divide
                                ? convert(e->type, zero(unsigned_of(e->type)) - convert(unsigned_of(e->type), a))
                                : zero(e->type);
  return select(equal(b, zero(b->type)), zero(e->type),
                is_signed(e->type) ? select(equal(b, integer(-1, b->type)), by_minus_one, e) : e);
}

type widened(type t) { return size_of(t) >= 4 ? t : is_float(t) ? type::f32 : type::i32; }

} // namespace pcc::ir
