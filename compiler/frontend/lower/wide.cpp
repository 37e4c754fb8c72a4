// __int128, which devices lack.
#include "frontend/lower/lowering.hpp"

namespace pcc::frontend {
namespace {

ir::expr half(std::int64_t value) { return ir::integer(value, ir::type::u64); }
ir::expr as_half(const ir::expr& e) { return ir::convert(ir::type::u64, e); }
ir::expr as_signed(const ir::expr& e) { return ir::convert(ir::type::i64, e); }
ir::expr low_bits(const ir::expr& e, std::int64_t mask) { return ir::binary(ir::op::bit_and, e, half(mask)); }
ir::expr up(const ir::expr& e, const ir::expr& by) { return ir::binary(ir::op::shift_left, e, by); }
ir::expr down(const ir::expr& e, const ir::expr& by) { return as_half(ir::binary(ir::op::shift_right, e, by)); }
ir::expr joined(const ir::expr& a, const ir::expr& b) { return ir::binary(ir::op::bit_or, a, b); }

ir::expr is_negative(const wide_value& a, bool is_signed) {
  return is_signed ? ir::less(as_signed(a.high), ir::integer(0)) : ir::boolean(false);
}

wide_value negated_if(const ir::expr& condition, const wide_value& a) {
  return {ir::select(condition, half(0) - a.low, a.low),
          ir::select(condition, half(0) - a.high - as_half(ir::not_equal(a.low, half(0))), a.high)};
}

wide_value shifted_left(const wide_value& a, const ir::expr& count) {
  const ir::expr by = low_bits(count, 63), is_near = ir::less(count, half(64));
  return {ir::select(is_near, up(a.low, by), half(0)),
          ir::select(is_near, joined(up(a.high, by), down(down(a.low, half(1)), half(63) - by)), up(a.low, by))};
}

wide_value shifted_right(const wide_value& a, const ir::expr& count, bool is_signed) {
  const ir::expr by = low_bits(count, 63), is_near = ir::less(count, half(64));
  const ir::expr high = is_signed ? as_signed(a.high) : a.high;
  return {ir::select(is_near, joined(down(a.low, by), up(up(a.high, half(1)), half(63) - by)), down(high, by)),
          ir::select(is_near, down(high, by), is_signed ? down(high, half(63)) : half(0))};
}

} // namespace

wide_value lowering::wide(const clang::Expr* e) {
  e = unwrap(e);
  const auto located = at(e);
  const clang::QualType type = e->getType();
  if (!is_wide(type)) return widen(scalar(e));
  if (has_place(e)) return read_wide(lvalue(e));
  if (clang::Expr::EvalResult known; e->EvaluateAsInt(known, context())) {
    const auto bits = [&](unsigned first) {
      return half(static_cast<std::int64_t>(known.Val.getInt().extractBitsAsZExtValue(64, first)));
    };
    return {bits(0), bits(64)};
  }
  if (const auto* conversion = dyn_cast<clang::CastExpr>(e)) {
    const clang::Expr* inner = conversion->getSubExpr();
    return conversion->getCastKind() == clang::CK_LValueToRValueBitCast ? read_wide(lvalue(inner)) : wide(inner);
  }
  if (const auto* list = dyn_cast<clang::InitListExpr>(e)) return wide(list->getInit(0));
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(e)) {
    if (unary->isPostfix()) {
      const place target = lvalue(unary->getSubExpr());
      wide_value before = read_wide(target);
      update_wide(target, type, unary->isIncrementOp() ? clang::BO_Add : clang::BO_Sub, {half(1), half(0)}, false);
      return before;
    }
    const wide_value a = wide(unary->getSubExpr());
    if (unary->getOpcode() == clang::UO_Not)
      return {ir::unary(ir::op::bit_not, a.low), ir::unary(ir::op::bit_not, a.high)};
    return keep(negated_if(ir::boolean(unary->getOpcode() == clang::UO_Minus), a));
  }
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(e)) {
    if (binary->isCommaOp()) return discard(binary->getLHS()), wide(binary->getRHS());
    const wide_value left = wide(binary->getLHS());
    return keep(wide_arithmetic(binary->getOpcode(), left, wide(binary->getRHS()), type->isSignedIntegerType()));
  }
  if (!isa<clang::CallExpr, clang::AbstractConditionalOperator, clang::StmtExpr>(e)) unsupported(e);
  return read_wide(materialize(e));
}

wide_value lowering::widen(const expr& value) {
  if (!ir::is_float(value->type))
    return keep({as_half(value), ir::is_signed(value->type) ? down(as_signed(value), half(63)) : half(0)});
  const expr x = keep(ir::convert(ir::type::f64, value)), size = ir::call(x->type, ir::intrinsic::fabs, {x});
  const expr high = keep(as_half(size * ir::real(0x1p-64, x->type)));
  const expr low = keep(as_half(size - ir::convert(x->type, high) * ir::real(0x1p64, x->type)));
  return keep(negated_if(ir::less(x, ir::zero(x->type)), {low, high}));
}

ir::expr lowering::from_wide(const wide_value& value, bool is_signed, ir::type to) {
  if (to == ir::type::boolean) return ir::not_equal(joined(value.low, value.high), half(0));
  if (!ir::is_float(to)) return ir::convert(to, value.low);
  // The top 64 bits, and one that stands for any below them, round as the whole number does.
  const wide_value size = keep(negated_if(is_negative(value, is_signed), value));
  const expr extra =
      keep(ir::integer(64, ir::type::i32) - ir::call(ir::type::i32, ir::intrinsic::countl_zero, {size.high}));
  const expr top = keep(shifted_right(size, as_half(extra), false).low);
  const expr is_inexact = ir::not_equal(shifted_left({top, half(0)}, as_half(extra)).low, size.low);
  const ir::type t = to == ir::type::f16 ? ir::type::f32 : to;
  const expr result =
      keep(ir::call(t, ir::intrinsic::ldexp, {ir::convert(t, joined(top, as_half(is_inexact))), extra}));
  return ir::convert(to, ir::select(is_negative(value, is_signed), ir::unary(ir::op::negate, result), result));
}

wide_value lowering::wide_arithmetic(clang::BinaryOperatorKind kind, const wide_value& a, const wide_value& b,
                                     bool is_signed) {
  const auto each_half = [&](ir::op o) {
    return wide_value{ir::binary(o, a.low, b.low), ir::binary(o, a.high, b.high)};
  };
  switch (kind) {
  case clang::BO_Add: return {a.low + b.low, a.high + b.high + as_half(ir::less(a.low + b.low, a.low))};
  case clang::BO_Sub: return {a.low - b.low, a.high - b.high - as_half(ir::less(a.low, b.low))};
  case clang::BO_And: return each_half(ir::op::bit_and);
  case clang::BO_Or: return each_half(ir::op::bit_or);
  case clang::BO_Xor: return each_half(ir::op::bit_xor);
  case clang::BO_Shl: return shifted_left(a, b.low);
  case clang::BO_Shr: return shifted_right(a, b.low, is_signed);
  case clang::BO_Mul: {
    const auto lower = [](const expr& e) { return low_bits(e, UINT32_MAX); };
    const auto upper = [](const expr& e) { return down(e, half(32)); };
    const expr first = keep(upper(a.low) * lower(b.low) + upper(lower(a.low) * lower(b.low)));
    const expr second = lower(a.low) * upper(b.low) + lower(first);
    return {a.low * b.low,
            upper(a.low) * upper(b.low) + upper(first) + upper(second) + a.low * b.high + a.high * b.low};
  }
  default: return wide_quotient(a, b, is_signed, kind == clang::BO_Rem);
  }
}

wide_value lowering::wide_quotient(const wide_value& a, const wide_value& b, bool is_signed, bool wants_remainder) {
  const clang::QualType part = context().UnsignedLongTy;
  const expr first_sign = is_negative(a, is_signed), second_sign = is_negative(b, is_signed);
  std::vector<place> arguments;
  for (const wide_value& size : {negated_if(first_sign, a), negated_if(second_sign, b)})
    for (const expr& value : {size.low, size.high}) write(arguments.emplace_back(new_object("", part)), value);
  const place results = new_object(
      "", context().getConstantArrayType(part, llvm::APInt(8, 4), nullptr, clang::ArraySizeModifier::Normal, 0));
  write(arguments.emplace_back(new_object("", context().VoidPtrTy)), results.pointer);
  inline_call(prelude_function("wide_divide", part), std::nullopt, arguments, nullptr);
  const expr differ = ir::not_equal(as_half(first_sign), as_half(second_sign));
  return negated_if(wants_remainder ? first_sign : differ, read_wide(results.at(wants_remainder ? 16 : 0)));
}

ir::expr lowering::wide_comparison(const clang::BinaryOperator* e) {
  wide_value a = wide(e->getLHS()), b = wide(e->getRHS());
  const clang::BinaryOperatorKind kind = e->getOpcode();
  if (kind == clang::BO_GT || kind == clang::BO_LE) std::swap(a, b);
  const expr is_below = e->getLHS()->getType()->isSignedIntegerType() ? ir::less(as_signed(a.high), as_signed(b.high))
                                                                      : ir::less(a.high, b.high);
  const expr holds = e->isEqualityOp()
                         ? ir::both(ir::equal(a.high, b.high), ir::equal(a.low, b.low))
                         : ir::either(is_below, ir::both(ir::equal(a.high, b.high), ir::less(a.low, b.low)));
  return kind == clang::BO_NE || kind == clang::BO_LE || kind == clang::BO_GE ? ir::negation(holds) : holds;
}

void lowering::update_wide(const place& target, clang::QualType type, clang::BinaryOperatorKind kind,
                           const wide_value& value, bool is_signed) {
  const wide_value before = is_wide(type) ? read_wide(target) : widen(read(target, type));
  const wide_value after = keep(wide_arithmetic(kind, before, value, is_signed));
  if (is_wide(type)) write_wide(target, after);
  else write(target, from_wide(after, is_signed, required_type(type)));
}

wide_value lowering::read_wide(const place& from) {
  if (from.bit_field) refuse("use a bit-field of 128 bits");
  return {read(from, ir::type::u64), read(from.at(8), ir::type::u64)};
}

void lowering::write_wide(const place& to, const wide_value& value) {
  if (to.bit_field) refuse("use a bit-field of 128 bits");
  write(to, value.low);
  write(to.at(8), value.high);
}

} // namespace pcc::frontend
