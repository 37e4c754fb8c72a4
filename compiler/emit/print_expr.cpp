// Expressions, and the places in memory that they and statements name.
#include "emit/printer.hpp"

#include "schedule/loops/narrow.hpp"

#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

namespace pcc::emit {
namespace {

using ir::expr;
using ir::op;

/// The shortest digits that read back as `value`.
template <class Real> std::string digits_of(Real value) {
  std::array<char, 32> buffer{};
  std::string digits(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value).ptr);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

expr bytewise_load(const ir::node& n) {
  const int size = ir::size_of(n.type);
  const ir::type word = size == 8 ? ir::type::u64 : ir::type::u32;
  expr bits = ir::zero(word);
  for (std::int64_t k = 0; k < size; ++k) {
    const expr byte = ir::convert(word, ir::load(ir::type::u8, n.array, n.operands[0] + ir::integer(k)));
    bits = ir::binary(op::bit_or, bits, ir::binary(op::shift_left, byte, ir::integer(8 * k, ir::type::i32)));
  }
  return ir::bit_cast(n.type, size == 2 ? ir::convert(ir::type::u16, bits) : bits);
}

/// Functions that some dialect lacks, in terms of those that all have. Null for the others.
expr expansion_of(const ir::node& n) {
  if (n.operands.size() != 1) return nullptr;
  const expr& x = n.operands[0];
  if (n.callee == ir::intrinsic::countr_zero) {
    const expr below = ir::binary(op::bit_and, ir::unary(op::bit_not, x), x - ir::integer(1, x->type));
    return ir::call(n.type, ir::intrinsic::popcount, {below});
  }
  if (n.callee == ir::intrinsic::frexp_fraction)
    return ir::call(n.type, ir::intrinsic::ldexp,
                    {x, ir::unary(op::negate, ir::call(ir::type::i32, ir::intrinsic::frexp_exponent, {x}))});
  if (n.callee != ir::intrinsic::frexp_exponent) return nullptr;
  const expr ordinary =
      ir::both(ir::call(ir::type::boolean, ir::intrinsic::isfinite, {x}), ir::not_equal(x, ir::zero(x->type)));
  return ir::select(ordinary, ir::call(n.type, ir::intrinsic::ilogb, {x}) + ir::integer(1, n.type), ir::zero(n.type));
}

} // namespace

std::string printer::print(const expr& e) { return expression(e).spelling; }

std::string printer::operand(const expr& e, int least_precedence) { return expression(e).at_least(least_precedence); }

printer::text printer::expression(const expr& e) {
  const auto& operands = e->operands;
  switch (e->op) {
  case op::constant: return constant(*e);
  case op::variable:
    if (is_index(e->variable)) return {'(' + type(e->type) + ')' + name(e->variable), prefix};
    return {name(e->variable), atom};
  case op::address: return {name(e->array), atom};
  case op::load:
    if (e->type == ir::type::boolean) return {place(e->array, operands[0], ir::type::u8) + " != 0", relation};
    if (e->unaligned && ir::size_of(e->type) > 1) return expression(bytewise_load(*e));
    return {place(e->array, operands[0], e->type), atom};
  case op::negate: return {'-' + operand(operands[0], atom), prefix};
  case op::bit_not: return {'~' + operand(operands[0], prefix), prefix};
  case op::logical_not: return {'!' + operand(operands[0], prefix), bitwise};
  case op::convert: return conversion(e);
  case op::bit_cast: return {fill(dialect_->bit_cast, {type(e->type), print(operands[0])}), atom};
  case op::select: {
    std::string spelling = operand(operands[0], logical) + " ? ";
    spelling += operand(operands[1], logical) + " : ";
    spelling += operand(operands[2], logical);
    // C promotes the operands, and what takes the result may go by its size.
    if (ir::size_of(e->type) < 4) return {'(' + type(e->type) + ")(" + spelling + ')', prefix};
    return {spelling, conditional};
  }
  case op::minimum: return function_call(ir::call(e->type, ir::intrinsic::minimum, operands));
  case op::maximum: return function_call(ir::call(e->type, ir::intrinsic::maximum, operands));
  case op::call: return function_call(e);
  default: break;
  }
  const bool of_indices = indices_ && indices_->covers_comparison(e);
  const auto side = [&](const expr& part) { return of_indices ? index_expression(part) : expression(part); };
  text left = side(operands[0]);
  return infix(*e, std::move(left), side(operands[1]));
}

printer::text printer::constant(const ir::node& n) {
  const auto literal = [](const std::string& digits) { return text{digits, digits.front() == '-' ? prefix : atom}; };
  const auto from_bits = [&](std::int64_t bits, ir::type word) {
    return text{fill(dialect_->bit_cast, {type(n.type), print(ir::integer(bits, word))}), atom};
  };
  const std::string suffix(ir::size_of(n.type) == 8 ? dialect_->long_suffix : "");
  switch (n.type) {
  case ir::type::boolean: return {std::string(dialect_->truth_values.at(n.integer != 0 ? 1 : 0)), atom};
  case ir::type::f16: return function_call(ir::call(n.type, ir::intrinsic::to_half, {ir::real(n.real, ir::type::f32)}));
  case ir::type::f32: {
    const auto value = static_cast<float>(n.real);
    if (std::isfinite(value)) return literal(digits_of(value) + 'f');
    return from_bits(std::bit_cast<std::uint32_t>(value), ir::type::u32);
  }
  case ir::type::f64:
    if (std::isfinite(n.real)) return literal(digits_of(n.real));
    return from_bits(std::bit_cast<std::int64_t>(n.real), ir::type::u64);
  case ir::type::u32:
  case ir::type::u64: return literal(std::to_string(static_cast<std::uint64_t>(n.integer)) + 'U' + suffix);
  case ir::type::i32:
  case ir::type::i64:
    if (n.integer == (n.type == ir::type::i64 ? INT64_MIN : INT32_MIN))
      return {std::to_string(n.integer + 1) + suffix + " - 1", sum};
    return literal(std::to_string(n.integer) + suffix);
  default: return {'(' + type(n.type) + ')' + std::to_string(n.integer), prefix};
  }
}

printer::text printer::conversion(const expr& e) {
  const expr& from = e->operands[0];
  if (from->type == ir::type::f16)
    return expression(ir::convert(e->type, ir::call(ir::type::f32, ir::intrinsic::from_half, {from})));
  if (e->type == ir::type::f16) {
    const expr wide = from->type == ir::type::f64 ? from : ir::convert(ir::type::f32, from);
    return function_call(ir::call(e->type, ir::intrinsic::to_half, {wide}));
  }
  if (e->type == ir::type::boolean) return expression(ir::not_equal(from, ir::zero(from->type)));
  return {'(' + type(e->type) + ')' + (is_index(from->variable) ? name(from->variable) : operand(from, prefix)),
          prefix};
}

printer::text printer::infix(const ir::node& n, text left, text right) {
  const auto [spelling, level] = [&]() -> std::pair<std::string_view, precedence> {
    switch (n.op) {
    case op::add: return {" + ", sum};
    case op::subtract: return {" - ", sum};
    case op::multiply: return {" * ", product};
    case op::divide: return {" / ", product};
    case op::remainder: return {" % ", product};
    case op::shift_left: return {" << ", bitwise};
    case op::shift_right: return {" >> ", bitwise};
    case op::bit_and: return {" & ", bitwise};
    case op::bit_or: return {" | ", bitwise};
    case op::bit_xor: return {" ^ ", bitwise};
    case op::equal: return {" == ", relation};
    case op::not_equal: return {" != ", relation};
    case op::less: return {" < ", relation};
    case op::less_equal: return {" <= ", relation};
    case op::logical_and: return {" && ", logical};
    default: return {" || ", logical};
    }
  }();
  int on_left = level, on_right = level + 1;
  if (level == bitwise) on_left = on_right = prefix;
  if (level == relation) on_left = on_right = sum;
  if (level == logical && n.operands[0]->op != n.op) on_left = on_right;
  std::string whole = std::move(left).at_least(on_left);
  whole.append(spelling).append(std::move(right).at_least(on_right));
  return {std::move(whole), level};
}

const std::string_view* printer::pattern_for(ir::intrinsic callee, ir::type t) const {
  auto found = dialect_->calls.find({callee, t});
  if (found == dialect_->calls.end()) found = dialect_->calls.find({callee});
  return found == dialect_->calls.end() ? nullptr : &found->second;
}

printer::text printer::function_call(const expr& e) {
  if (const expr expanded = expansion_of(*e)) return expression(expanded);
  const ir::type t = e->operands.empty() ? e->type : e->operands[0]->type;
  std::vector<std::string> arguments;
  arguments.reserve(e->operands.size());
  for (const expr& argument : e->operands) arguments.push_back(print(argument));
  if (const auto* pattern = pattern_for(e->callee, t)) {
    arguments.emplace_back(ir::name_of(t));
    return {fill(*pattern, arguments), prefix};
  }

  std::string spelling(e->callee == ir::intrinsic::external ? e->name : facts_of(e->callee).name);
  if (is_math(e->callee)) spelling = fill(t == ir::type::f32 ? dialect_->math_f32 : dialect_->math, {spelling});
  spelling += '(';
  for (std::size_t k = 0; k < arguments.size(); ++k) spelling += (k == 0 ? "" : ", ") + arguments[k];
  return {spelling + ')', atom};
}

std::string printer::pointer_cast(const ir::array* a, const std::string& pointee) const {
  return '(' + std::string(dialect_->pointer_spaces.at(static_cast<std::size_t>(a->space))) + pointee + "*)";
}

/// In parentheses, and of no particular pointer type.
std::string printer::pointer_to(const ir::array* a, const expr& offset, ir::type t) {
  if (a == baseless_) return "((char*)(" + print(offset) + "))";
  const auto element = element_types_.find(a);
  const bool is_typed = element != element_types_.end();
  if (is_typed && element->second == t)
    if (const expr index = ir::exact_quotient(offset, ir::size_of(t)))
      return '(' + name(a) + " + " + subscript(offset, index).at_least(product) + ')';
  const std::string cast = is_typed && element->second == ir::type::u8 ? "" : pointer_cast(a, "char");
  return '(' + cast + name(a) + " + " + byte_offset(offset, t).at_least(product) + ')';
}

std::string printer::place(const ir::array* a, const expr& offset, ir::type t) {
  const auto element = element_types_.find(a);
  if (a != baseless_ && element != element_types_.end() && element->second == t)
    if (const expr index = ir::exact_quotient(offset, ir::size_of(t)))
      return name(a) + '[' + subscript(offset, index).spelling + ']';
  const std::string alias = fill(dialect_->any_alias, {type(t), std::string(ir::name_of(t))});
  return "(*" + pointer_cast(a, alias) + pointer_to(a, offset, t) + ')';
}

} // namespace pcc::emit
