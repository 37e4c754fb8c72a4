// Expressions.
#include "emit/bytecode/assembler.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace pcc::emit {
namespace {

using ir::expr;
using ir::op;
using ir::type;

static_assert(std::ranges::all_of(ir::intrinsics,
                                  [](const ir::intrinsic_facts& f) {
                                    return f.kind != ir::intrinsic_kind::math ||
                                           std::ranges::count(bytecode::math_names, f.name) == 1;
                                  }),
              "the interpreter lacks a function of the IR");

int place_among(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw std::logic_error("bytecode cannot call '" + std::string(name) + "'");
  return static_cast<int>(found - names.begin());
}

/// Whether it is harmless to evaluate `e` where its value is not needed.
bool can_speculate(const expr& e) {
  return !any_of(e, [](const expr& part) {
    return part->op == op::load ||
           (part->op == op::call && part->callee != ir::intrinsic::fabs && part->callee != ir::intrinsic::to_integer);
  });
}

std::int64_t mask_of(type t) { return static_cast<std::int64_t>(~std::uint64_t{0} >> (64 - 8 * size_of(t))); }
std::int64_t sign_bit_of(type t) { return static_cast<std::int64_t>(std::uint64_t{1} << (8 * size_of(t) - 1)); }

} // namespace

reg assembler::value_of(const expr& e) {
  const std::vector<expr>& x = e->operands;
  const type t = e->type;
  switch (e->op) {
  case op::constant: return constant_value(*e);
  case op::variable: return register_of(e->variable);
  case op::address: return base_of(e->array);
  case op::load: {
    const reg base = base_of(e->array);
    return from_slot(t, load(size_of(t), base, value_of(x[0])));
  }
  case op::call: return function_call(*e);
  case op::select: return choice(x[0], x[1], x[2]);
  case op::logical_and:
    if (!can_speculate(x[1])) return choice(x[0], x[1], ir::boolean(false));
    break;
  case op::logical_or:
    if (!can_speculate(x[1])) return choice(x[0], ir::boolean(true), x[1]);
    break;
  case op::add:
    if (!is_float(t)) return is_signed(t) ? sum(x[0], x[1]) : wrapped(t, sum(x[0], x[1]));
    break;
  default: break;
  }

  const reg a = value_of(x.at(0));
  switch (e->op) {
  case op::negate:
    if (is_float(t)) return pure(opcode::bit_xor, {a, constant(sign_bit_of(t))});
    return integer_operation(op::subtract, t, constant(0), a);
  case op::bit_not: return pure(opcode::bit_xor, {a, constant(is_signed(t) ? -1 : mask_of(t))});
  case op::logical_not: return pure(opcode::equal, {a, constant(0)});
  case op::convert: return conversion(t, x[0]->type, a);
  case op::bit_cast: return from_slot(t, to_slot(x[0]->type, a));
  default: break;
  }
  const reg b = value_of(x.at(1));
  return is_float(x[0]->type) ? float_operation(e->op, x[0]->type, a, b) : integer_operation(e->op, x[0]->type, a, b);
}

reg assembler::constant_value(const ir::node& n) {
  if (!is_float(n.type)) return constant(n.integer);
  if (n.type == type::f32) return constant(std::bit_cast<std::uint32_t>(static_cast<float>(n.real)));
  return conversion(n.type, type::f64, constant(std::bit_cast<std::int64_t>(n.real)));
}

reg assembler::base_of(const ir::array* a) {
  if (const auto known = arrays_.find(a); known != arrays_.end()) return known->second;
  const reg base = arrays_[a] = new_register();
  if (a->space == ir::space::constant) {
    std::vector<std::uint8_t> bytes = a->data;
    bytes.resize(std::max<std::size_t>({bytes.size(), static_cast<std::size_t>(a->bytes), 1}));
    emit_first({opcode::table_address, base, add_table(std::move(bytes))});
  } else if (a->space == ir::space::thread || a->space == ir::space::local) {
    emit_first({opcode::register_address, base, new_register(static_cast<int>(a->bytes / 8) + 1)});
  } else {
    throw std::logic_error("bytecode has no address for '" + a->name + "'");
  }
  return base;
}

reg assembler::load(int bytes, reg base, reg offset) {
  constexpr std::array by_size{opcode::load_8, opcode::load_16, opcode::load_32, opcode::load_64};
  return ordered(by_size.at(std::countr_zero(static_cast<unsigned>(bytes))), base, offset);
}

/// The value of the integer type `t` that has the same low bits.
reg assembler::wrapped(type t, reg value) {
  if (size_of(t) == 8) return value;
  if (is_signed(t)) return pure(opcode::sign_extend, {value, constant(64 - 8 * size_of(t))});
  return pure(opcode::bit_and, {value, constant(mask_of(t))});
}

reg assembler::to_slot(type t, reg value) { return is_signed(t) ? wrapped(unsigned_of(t), value) : value; }

reg assembler::from_slot(type t, reg slot) {
  if (t == type::boolean) return pure(opcode::not_equal, {slot, constant(0)});
  return is_signed(t) ? wrapped(t, slot) : slot;
}

reg assembler::to_f64(type t, reg value) {
  if (t == type::f64) return value;
  return pure(t == type::f32   ? opcode::f32_to_f64
              : t == type::f16 ? opcode::f16_to_f64
              : t == type::u64 ? opcode::unsigned_to_f64
                               : opcode::signed_to_f64,
              {value});
}

reg assembler::conversion(type to, type from, reg value) {
  if (to == from) return value;
  if (to == type::f32 && !is_float(from))
    return pure(from == type::u64 ? opcode::unsigned_to_f32 : opcode::signed_to_f32, {value});
  if (is_float(to) || is_float(from)) {
    const reg wide = to_f64(from, value);
    switch (to) {
    case type::f64: return wide;
    case type::f32: return pure(opcode::f64_to_f32, {wide});
    case type::f16: return pure(opcode::f64_to_f16, {wide});
    case type::boolean: return pure(opcode::not_equal_f64, {wide, constant(0)});
    case type::u64: return pure(opcode::f64_to_unsigned, {wide});
    default: return wrapped(to, pure(opcode::f64_to_signed, {wide}));
    }
  }
  if (to == type::boolean) return pure(opcode::not_equal, {value, constant(0)});
  const bool fits = from == type::boolean || (size_of(from) < size_of(to) && (is_signed(to) || !is_signed(from)));
  return fits ? value : wrapped(to, value);
}

reg assembler::choice(const expr& condition, const expr& if_true, const expr& if_false) {
  const reg test = value_of(condition);
  if (can_speculate(if_true) && can_speculate(if_false))
    return pure(opcode::select, {test, value_of(if_true), value_of(if_false)});
  const reg result = ordered(opcode::move, constant(0));
  when(test, [&] { set(result, if_true); }, [&] { set(result, if_false); });
  return result;
}

/// A product that stays in the same loop, and that nothing else has used, joins the sum.
reg assembler::sum(const expr& a, const expr& b) {
  const reg earliest = next_register(), left = value_of(a), right = value_of(b);
  for (const auto& [term, value, other] : {std::tuple(b, right, left), std::tuple(a, left, right)}) {
    if (term->op != op::multiply || !is_signed(term->type) || value == other) continue;
    if (const auto product = take_back(value, earliest))
      return pure(opcode::multiply_add, {product->a, product->b, other});
  }
  return pure(opcode::add, {left, right});
}

reg assembler::integer_operation(op o, type t, reg a, reg b) {
  // Narrower unsigned values are never negative as 64 bits.
  const auto by_sign = [&](opcode if_signed, opcode if_unsigned) {
    return pure(t == type::u64 ? if_unsigned : if_signed, {a, b});
  };
  const auto modular = [&](opcode code) { return is_signed(t) ? pure(code, {a, b}) : wrapped(t, pure(code, {a, b})); };
  switch (o) {
  case op::subtract: return modular(opcode::subtract);
  case op::multiply: return modular(opcode::multiply);
  case op::divide: return by_sign(opcode::divide, opcode::divide_unsigned);
  case op::remainder: return by_sign(opcode::remainder, opcode::remainder_unsigned);
  case op::shift_left: return wrapped(t, pure(opcode::shift_left, {a, b}));
  case op::shift_right: return by_sign(opcode::shift_right, opcode::shift_right_unsigned);
  case op::logical_and:
  case op::bit_and: return pure(opcode::bit_and, {a, b});
  case op::logical_or:
  case op::bit_or: return pure(opcode::bit_or, {a, b});
  case op::bit_xor: return pure(opcode::bit_xor, {a, b});
  case op::minimum:
    return t == type::u64 ? pure(opcode::select, {pure(opcode::less_unsigned, {a, b}), a, b})
                          : pure(opcode::minimum, {a, b});
  case op::maximum:
    return t == type::u64 ? pure(opcode::select, {pure(opcode::less_unsigned, {a, b}), b, a})
                          : pure(opcode::maximum, {a, b});
  case op::equal: return pure(opcode::equal, {a, b});
  case op::not_equal: return pure(opcode::not_equal, {a, b});
  case op::less: return by_sign(opcode::less, opcode::less_unsigned);
  case op::less_equal: return by_sign(opcode::less_equal, opcode::less_equal_unsigned);
  default: throw std::logic_error("bytecode lacks an operation on integers");
  }
}

reg assembler::float_operation(op o, type t, reg a, reg b) {
  const auto by_size = [&](opcode single, opcode twice) { return pure(t == type::f32 ? single : twice, {a, b}); };
  const auto comparison = [&](opcode code) { return pure(code, {to_f64(t, a), to_f64(t, b)}); };
  switch (o) {
  case op::add: return by_size(opcode::add_f32, opcode::add_f64);
  case op::subtract: return by_size(opcode::subtract_f32, opcode::subtract_f64);
  case op::multiply: return by_size(opcode::multiply_f32, opcode::multiply_f64);
  case op::divide: return by_size(opcode::divide_f32, opcode::divide_f64);
  case op::equal: return comparison(opcode::equal_f64);
  case op::not_equal: return comparison(opcode::not_equal_f64);
  case op::less: return comparison(opcode::less_f64);
  case op::less_equal: return comparison(opcode::less_equal_f64);
  default: throw std::logic_error("bytecode lacks an operation on floating-point numbers");
  }
}

reg assembler::call_service(bytecode::service callee, std::initializer_list<reg> arguments) {
  return call(opcode::call, static_cast<int>(callee), arguments);
}

reg assembler::function_call(const ir::node& n) {
  if (n.callee == ir::intrinsic::to_integer) return value_of(n.operands.at(0));
  if (n.callee == ir::intrinsic::fabs)
    return pure(opcode::bit_and, {value_of(n.operands.at(0)), constant(~sign_bit_of(n.type))});
  if (n.name == "checked_load" || n.name == "checked_store") {
    const auto site = static_cast<reg>(n.operands.at(0)->integer);
    const reg offset = value_of(n.operands.at(1)), who = value_of(n.operands.at(2));
    if (n.name == "checked_load") return from_slot(n.type, ordered(opcode::checked_load, offset, who, site));
    emit({opcode::checked_store, value_of(n.operands.at(3)), offset, who, site});
    return constant(0);
  }
  std::vector<reg> arguments;
  arguments.reserve(n.operands.size());
  for (const expr& each : n.operands) arguments.push_back(value_of(each));
  if (is_math(n.callee))
    return call(size_of(n.operands.at(0)->type) == 8 ? opcode::math_64 : opcode::math_32,
                place_among(bytecode::math_names, facts_of(n.callee).name), arguments);
  const std::string_view name =
      n.callee == ir::intrinsic::external ? std::string_view(n.name) : facts_of(n.callee).name;
  return from_slot(n.type, call(opcode::call, place_among(bytecode::service_names, name), arguments));
}

} // namespace pcc::emit
