// The expression builders, and the folding that they do.
#include "ir/expr.hpp"

#include <bit>
#include <cmath>
#include <cstring>

namespace pcc::ir {
namespace {

expr make(node n) { return std::make_shared<const node>(std::move(n)); }

expr make(op o, type t, std::vector<expr> operands) {
  return make({.op = o, .type = t, .operands = std::move(operands)});
}

std::int64_t wrapped(std::int64_t value, type t) {
  if (t == type::boolean) return value != 0 ? 1 : 0;
  const int spare = 64 - (8 * size_of(t));
  const std::uint64_t top = static_cast<std::uint64_t>(value) << spare;
  return is_signed(t) ? static_cast<std::int64_t>(top) >> spare : static_cast<std::int64_t>(top >> spare);
}

bool is_comparison(op o) { return o >= op::equal && o <= op::less_equal; }

/// Null where the operation is undefined: it may sit behind a guard that is never true.
expr fold_integers(op o, type t, std::int64_t a, std::int64_t b) {
  const auto x = static_cast<std::uint64_t>(a), y = static_cast<std::uint64_t>(b);
  const auto result = [&](std::uint64_t value) { return integer(static_cast<std::int64_t>(value), t); };
  const bool below = is_signed(t) ? a < b : x < y;
  const bool divisible = b != 0 && (b != -1 || a != INT64_MIN);
  const bool shiftable = y < 8ULL * size_of(t);
  switch (o) {
  case op::add: return result(x + y);
  case op::subtract: return result(x - y);
  case op::multiply: return result(x * y);
  case op::divide: return !divisible ? nullptr : is_signed(t) ? integer(a / b, t) : result(x / y);
  case op::remainder: return !divisible ? nullptr : is_signed(t) ? integer(a % b, t) : result(x % y);
  case op::shift_left: return shiftable ? result(x << y) : nullptr;
  case op::shift_right: return !shiftable ? nullptr : is_signed(t) ? integer(a >> y, t) : result(x >> y);
  case op::bit_and: return result(x & y);
  case op::bit_or: return result(x | y);
  case op::bit_xor: return result(x ^ y);
  case op::minimum: return result(below ? x : y);
  case op::maximum: return result(below ? y : x);
  case op::equal: return boolean(a == b);
  case op::not_equal: return boolean(a != b);
  case op::less: return boolean(below);
  case op::less_equal: return boolean(below || a == b);
  default: return nullptr;
  }
}

/// Rounding a double result to float is exact for these four operations.
expr fold_reals(op o, type t, double a, double b) {
  switch (o) {
  case op::add: return real(a + b, t);
  case op::subtract: return real(a - b, t);
  case op::multiply: return real(a * b, t);
  case op::divide: return real(a / b, t);
  case op::equal: return boolean(a == b);
  case op::not_equal: return boolean(a != b);
  case op::less: return boolean(a < b);
  case op::less_equal: return boolean(a <= b);
  default: return nullptr;
  }
}

expr drop_identity(op o, const expr& a, const expr& b) {
  const auto x = constant_of(a), y = constant_of(b);
  switch (o) {
  case op::add:
  case op::bit_or:
  case op::bit_xor: return x == 0 ? b : y == 0 ? a : nullptr;
  case op::subtract: return y == 0 ? a : same(a, b) ? zero(a->type) : nullptr;
  case op::shift_left:
  case op::shift_right: return y == 0 ? a : nullptr;
  case op::multiply: return x == 1 || y == 0 ? b : y == 1 || x == 0 ? a : nullptr;
  case op::divide: return y == 1 ? a : nullptr;
  case op::minimum:
  case op::maximum: return same(a, b) ? a : nullptr;
  case op::equal:
  case op::not_equal: return !reads_memory(a) && same(a, b) ? boolean(o == op::equal) : nullptr;
  case op::logical_and: return x == 1 || y == 0 ? b : x == 0 || y == 1 ? a : nullptr;
  case op::logical_or: return x == 0 || y == 1 ? b : x == 1 || y == 0 ? a : nullptr;
  default: return nullptr;
  }
}

/// The low bits of an address in a thread array. Such an array counts as aligned to any power of two, as the address
/// that it gets when pointers are resolved is.
expr fold_alignment(op o, const expr& a, const expr& b) {
  const std::int64_t unit = std::min<std::int64_t>(constant_of(b).value_or(-1), 8192) + (o == op::bit_and ? 1 : 0);
  if ((o != op::bit_and && o != op::remainder) || unit <= 0 || unit > 4096 || (unit & (unit - 1)) != 0) return nullptr;
  expr whole = a->op == op::convert && a->operands[0]->type == type::i64 ? a->operands[0] : a;
  std::int64_t offset = 0;
  if (whole->op == op::add && constant_of(whole->operands[1]))
    offset = whole->operands[1]->integer, whole = whole->operands[0];
  const bool is_own = whole->op == op::convert && whole->operands[0]->op == op::address &&
                      whole->operands[0]->array->space == space::thread;
  return is_own && size_of(a->type) == 8 ? integer(offset & (unit - 1), a->type) : nullptr;
}

expr convert_constant(type t, const node& from) {
  if (t == type::f16 || from.type == type::f16) return nullptr;
  if (!is_float(from.type)) {
    if (!is_float(t)) return integer(from.integer, t);
    const auto rounded = [&](auto value) {
      return t == type::f32 ? static_cast<float>(value) : static_cast<double>(value);
    };
    return real(from.type == type::u64 ? rounded(static_cast<std::uint64_t>(from.integer)) : rounded(from.integer), t);
  }
  if (is_float(t)) return real(from.real, t);
  if (t == type::boolean) return boolean(from.real != 0);
  return std::abs(from.real) < 0x1p63 ? integer(static_cast<std::int64_t>(from.real), t) : nullptr;
}

} // namespace

bool holds_all_of(type to, type from) {
  if (!is_integer(to)) return false;
  if (from == type::boolean) return true;
  return is_integer(from) && size_of(to) > size_of(from) && (is_signed(to) || !is_signed(from));
}

expr integer(std::int64_t value, type t) { return make({.type = t, .integer = wrapped(value, t)}); }
expr real(double value, type t) {
  return make({.type = t, .real = t == type::f64 ? value : static_cast<float>(value)});
}
expr boolean(bool value) { return integer(value ? 1 : 0, type::boolean); }
expr zero(type t) { return is_float(t) ? real(0, t) : integer(0, t); }
expr use(variable* v) { return make({.op = op::variable, .type = v->type, .variable = v}); }
expr address(array* of) { return make({.op = op::address, .type = type::pointer, .array = of}); }

expr load(type t, array* from, expr offset, location where) {
  return make({.op = op::load, .type = t, .operands = {std::move(offset)}, .array = from, .where = where});
}

expr call(type t, intrinsic callee, std::vector<expr> arguments, std::string name) {
  if (callee == intrinsic::pow && arguments[1]->op == op::constant && arguments[1]->real == 2)
    return arguments[0] * arguments[0];
  return make({.op = op::call, .type = t, .operands = std::move(arguments), .callee = callee, .name = std::move(name)});
}

expr advance(expr pointer, expr bytes) {
  if (pointer->op == op::advance) return advance(pointer->operands[0], pointer->operands[1] + std::move(bytes));
  if (constant_of(bytes) == 0) return pointer;
  if (const auto& choice = pointer->operands; pointer->op == op::select)
    return select(choice[0], advance(choice[1], bytes), advance(choice[2], bytes));
  return make(op::advance, type::pointer, {std::move(pointer), std::move(bytes)});
}

expr bounded(expr pointer, expr bytes, std::string name) {
  const op base = base_of(pointer)->op;
  if (base == op::address || base == op::bounded || base == op::select) return pointer;
  return make({.op = op::bounded,
               .type = type::pointer,
               .operands = {std::move(pointer), std::move(bytes)},
               .name = std::move(name)});
}

expr dereference(node load, expr pointer) {
  if (const auto& choice = pointer->operands; pointer->op == op::select)
    return select(choice[0], dereference(load, choice[1]), dereference(load, choice[2]));
  const array* table = base_of(pointer)->array;
  const auto offset = constant_of(offset_of(pointer));
  if (table && table->space == space::constant && offset && *offset >= 0 &&
      *offset + size_of(load.type) <= table->bytes) {
    std::int64_t bits = 0;
    std::memcpy(&bits, &table->data[*offset], size_of(load.type));
    return is_float(load.type) ? bit_cast(load.type, integer(bits, unsigned_of(load.type))) : integer(bits, load.type);
  }
  load.op = op::dereference;
  load.operands = {std::move(pointer)};
  return make(std::move(load));
}

expr unary(op o, expr a) {
  const type t = a->type;
  if (a->op == op::constant) {
    if (is_float(t)) return real(-a->real, t);
    if (o == op::logical_not) return boolean(a->integer == 0);
    return o == op::bit_not ? integer(~a->integer, t) : zero(t) - a;
  }
  if (a->op == o) return a->operands[0];
  if (o == op::logical_not && is_comparison(a->op)) {
    const expr &x = a->operands[0], &y = a->operands[1];
    if (a->op == op::equal) return not_equal(x, y);
    if (a->op == op::not_equal) return equal(x, y);
    if (!is_float(x->type)) return a->op == op::less ? less_equal(y, x) : less(y, x);
  }
  return make(o, t, {std::move(a)});
}

expr binary(op o, expr a, expr b) {
  const type t = a->type;
  if (a->op == op::constant && b->op == op::constant)
    if (expr folded = is_float(t) ? fold_reals(o, t, a->real, b->real) : fold_integers(o, t, a->integer, b->integer))
      return folded;
  if (!is_float(t))
    if (expr simpler = drop_identity(o, a, b)) return simpler;
  if (expr low_bits = fold_alignment(o, a, b)) return low_bits;
  if (o == op::add && t == type::i64 && a->op == op::add && constant_of(b) && constant_of(a->operands[1]))
    return a->operands[0] + (a->operands[1] + b);
  return make(o, is_comparison(o) ? type::boolean : t, {std::move(a), std::move(b)});
}

expr convert(type t, expr a) {
  if (a->type == t) return a;
  if (a->op == op::constant)
    if (expr folded = convert_constant(t, *a)) return folded;
  if (a->op == op::advance) return convert(t, convert(type::i64, a->operands[0]) + a->operands[1]);
  if (a->op == op::bounded) return convert(t, a->operands[0]);
  if (a->op == op::convert) {
    const expr& inner = a->operands[0];
    if (t == type::pointer && inner->type == t) return inner;
    if (a->sure && is_integer(t) && size_of(t) == 8) return convert(t, inner);
    const bool only_truncates =
        is_integer(t) && is_integer(a->type) && is_integer(inner->type) && size_of(t) <= size_of(a->type);
    if (only_truncates || holds_all_of(a->type, inner->type))
      return a->sure && holds_all_of(t, a->type) ? narrow(t, inner) : convert(t, inner);
  }
  return make(op::convert, t, {std::move(a)});
}

expr narrow(type t, expr a) {
  expr plain = convert(t, a);
  if (size_of(t) == 8 || plain->op != op::convert || plain->operands[0] != a) return plain;
  return make({.op = op::convert, .type = t, .operands = {std::move(a)}, .sure = true});
}

expr bit_cast(type t, expr a) {
  if (!is_float(t) && !is_float(a->type)) return convert(t, std::move(a));
  if (a->type == t) return a;
  if (a->op == op::bit_cast) return bit_cast(t, a->operands[0]);
  if (const auto bits = constant_of(a); bits && t != type::f16) {
    const double value =
        t == type::f64 ? std::bit_cast<double>(*bits) : std::bit_cast<float>(static_cast<std::int32_t>(*bits));
    if (!std::isnan(value)) return real(value, t);
  }
  return make(op::bit_cast, t, {std::move(a)});
}

expr select(expr condition, expr if_true, expr if_false) {
  if (const auto known = constant_of(condition)) return *known != 0 ? if_true : if_false;
  if (same(if_true, if_false)) return if_true;
  const type t = if_true->type;
  if (t == type::boolean) {
    if (const auto known = constant_of(if_true))
      return *known != 0 ? either(condition, if_false) : both(negation(condition), if_false);
    if (const auto known = constant_of(if_false))
      return *known != 0 ? either(negation(condition), if_true) : both(condition, if_true);
  }
  return make(op::select, t, {std::move(condition), std::move(if_true), std::move(if_false)});
}

expr with_operands(const expr& e, std::vector<expr> operands) {
  if (e->op >= op::negate && e->op <= op::logical_not) return unary(e->op, operands[0]);
  if (e->op >= op::add && e->op <= op::logical_or) return binary(e->op, operands[0], operands[1]);
  switch (e->op) {
  case op::convert: return e->sure ? narrow(e->type, operands[0]) : convert(e->type, operands[0]);
  case op::bit_cast: return bit_cast(e->type, operands[0]);
  case op::select: return select(operands[0], operands[1], operands[2]);
  case op::call:
    if (e->callee == intrinsic::pow) return call(e->type, e->callee, std::move(operands));
    break;
  case op::advance: return advance(operands[0], operands[1]);
  case op::bounded: return bounded(operands[0], operands[1], e->name);
  case op::dereference: return dereference(*e, operands[0]);
  default: break;
  }
  node changed = *e;
  changed.operands = std::move(operands);
  return make(std::move(changed));
}

} // namespace pcc::ir
