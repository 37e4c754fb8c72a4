#include "ir/typing.hpp"

#include "ir/function.hpp"

#include <algorithm>
#include <fmt/ranges.h>

namespace pcc::ir {
namespace {

bool is_arithmetic(type t) { return (is_integer(t) || is_float(t)) && size_of(t) >= 4; }
bool is_word(type t) { return t == type::u32 || t == type::u64; }

std::size_t operand_count(op o) {
  if (o == op::constant || o == op::variable || o == op::address) return 0;
  if (o == op::select) return 3;
  return o <= op::bit_cast || o == op::dereference ? 1 : 2;
}

std::string types_of(const std::vector<expr>& values) {
  std::vector<std::string_view> names;
  names.reserve(values.size());
  for (const expr& value : values) names.push_back(name_of(value->type));
  return fmt::format("({})", fmt::join(names, ", "));
}

/// `own` is what the letters `f` and `u` stand for in this call.
std::optional<type> type_for(char letter, std::optional<type> own) {
  switch (letter) {
  case 'i': return type::i32;
  case 'l': return type::i64;
  case 'b': return type::boolean;
  case 'p': return type::pointer;
  case 'f': return own == type::f32 ? type::f32 : type::f64;
  case 'u': return own == type::u32 ? type::u32 : type::u64;
  default: return std::nullopt;
  }
}

std::optional<type> first_type(const std::vector<expr>& arguments) {
  return arguments.empty() ? std::nullopt : std::optional(arguments[0]->type);
}

std::string call_error(const node& n) {
  if (n.callee == intrinsic::none) return "a call needs an intrinsic";
  const intrinsic_facts& facts = facts_of(n.callee);
  if (facts.signature.empty()) return "";
  if (n.operands.size() + 1 != facts.signature.size())
    return fmt::format("'{}' takes {} arguments, not {}", facts.name, facts.signature.size() - 1, n.operands.size());
  for (std::size_t k = 0; k < n.operands.size(); ++k)
    if (const type given = n.operands[k]->type;
        type_for(facts.signature[k + 1], first_type(n.operands)).value_or(given) != given)
      return fmt::format("'{}' cannot take {}", facts.name, types_of(n.operands));
  if (result_type(n.callee, n.operands).value_or(n.type) != n.type)
    return fmt::format("'{}' cannot give {}", facts.name, name_of(n.type));
  return "";
}

/// The rule that the node breaks, or nothing.
std::string_view broken_rule(const node& n) {
  const auto rule = [](bool holds, std::string_view text) { return holds ? std::string_view() : text; };
  const type t = n.type, a = n.operands.empty() ? t : n.operands.front()->type,
             b = n.operands.empty() ? t : n.operands.back()->type;
  const bool alike = a == t && b == t, of_integers = is_integer(t) && is_arithmetic(t);
  switch (n.op) {
  case op::constant:
    return rule(is_float(t) || integer(n.integer, t)->integer == n.integer, "a constant must fit its type");
  case op::variable: return rule(n.variable && n.variable->type == t, "a use must have its variable's type");
  case op::load: return rule(n.array && a == type::i64, "a load takes an array and an i64 offset");
  case op::convert: return rule(!n.sure || (is_integer(t) && is_integer(a)), "only integers can be narrowed");
  case op::bit_cast: return rule(size_of(t) == size_of(a), "a bit cast keeps the size");
  case op::negate:
  case op::add:
  case op::subtract:
  case op::multiply:
  case op::divide: return rule(alike && is_arithmetic(t), "arithmetic takes one type of 32 or 64 bits");
  case op::bit_not:
  case op::remainder:
  case op::bit_and:
  case op::bit_or:
  case op::bit_xor:
  case op::minimum:
  case op::maximum: return rule(alike && of_integers, "this operation takes one integer type of 32 or 64 bits");
  case op::shift_left:
  case op::shift_right:
    return rule(a == t && of_integers && is_integer(b), "a shift takes an integer of 32 or 64 bits, and a count");
  case op::equal:
  case op::not_equal:
  case op::less:
  case op::less_equal:
    return rule(a == b && a != type::f16 && t == type::boolean, "a comparison takes one type, which is not f16");
  case op::logical_not:
  case op::logical_and:
  case op::logical_or: return rule(alike && t == type::boolean, "a logical operation takes bool");
  case op::select:
    return rule(a == type::boolean && n.operands[1]->type == t && b == t,
                "a selection takes bool, and two values of one type");
  case op::address: return rule(n.array && t == type::pointer, "an address is a pointer to an array");
  case op::advance:
    if (n.operands[0]->op == op::advance) return "a pointer is advanced only once";
    [[fallthrough]];
  case op::bounded:
    return rule(t == type::pointer && a == t && b == type::i64, "this operation takes a pointer, and bytes as an i64");
  case op::dereference: return rule(a == type::pointer, "a dereference takes a pointer");
  default: return "this operation cannot be part of an expression";
  }
}

std::string mismatch(std::string_view what, type given, type wanted) {
  return given == wanted ? "" : fmt::format("{} must be {}, not {}", what, name_of(wanted), name_of(given));
}

std::string place_error(const array* target, const expr& offset) {
  if (!target) return mismatch("an address", offset->type, type::pointer);
  if (target->space == space::constant) return fmt::format("the constant array '{}' cannot be written", target->name);
  return mismatch("an offset", offset->type, type::i64);
}

std::string update_error(const atomic_update& update) {
  const type t = update.value->type;
  const op o = update.operation;
  const bool on_bits = o == op::bit_and || o == op::bit_or || o == op::bit_xor;
  if (!on_bits && o != op::add && o != op::multiply && o != op::minimum && o != op::maximum && o != op::exchange)
    return "this operation cannot be atomic";
  if (t == type::f16 || (on_bits && is_float(t))) return fmt::format("this atomic update cannot take {}", name_of(t));
  if (update.result && update.result->type != t) return mismatch("the old value", update.result->type, t);
  if (update.expected && update.expected->type != t) return mismatch("the expected value", update.expected->type, t);
  return place_error(update.target, update.offset);
}

std::string loop_error(const counted_loop& loop) {
  for (const expr& limit : {loop.count, loop.bound, loop.first, loop.step})
    if (limit && limit->type != type::i64) return mismatch("a loop's limit", limit->type, type::i64);
  return mismatch("a loop's index", loop.index->type, type::i64);
}

template <class Parts> std::string wide_error(const Parts& parts, const array* a, const expr& offset) {
  const auto is_like_first = [&](const auto& part) { return part->type == parts[0]->type; };
  if ((parts.size() != 2 && parts.size() != 4) || size_of(parts[0]->type) < 4 ||
      !std::ranges::all_of(parts, is_like_first))
    return "a wide access takes 2 or 4 values of one type of 32 or 64 bits";
  return a && offset->type == type::i64 ? "" : "a wide access takes an array and an i64 offset";
}

std::string arguments_error(const function_call& invocation) {
  const function& f = *invocation.callee;
  const auto fits = [](const expr& argument, const variable* parameter) { return argument->type == parameter->type; };
  if (!std::ranges::equal(invocation.arguments, f.parameters, fits))
    return fmt::format("'{}' cannot take {}", f.name, types_of(invocation.arguments));
  if (!invocation.result) return "";
  if (!f.result) return fmt::format("'{}' has no result", f.name);
  return mismatch(fmt::format("the variable for the result of '{}'", f.name), invocation.result->type, f.result->type);
}

} // namespace

std::string type_error(const node& n) {
  if (n.op == op::call) return call_error(n);
  if (n.operands.size() != operand_count(n.op)) return "an operation has the wrong number of operands";
  const std::string_view rule = broken_rule(n);
  if (rule.empty() || n.operands.empty()) return std::string(rule);
  return fmt::format("{}, but has {}", rule, types_of(n.operands));
}

std::string type_error(const stmt& s) {
  if (const auto* a = s.as<assign>())
    return a->value->type == a->target->type
               ? ""
               : mismatch(fmt::format("the value of '{}'", a->target->name), a->value->type, a->target->type);
  if (const auto* write = s.as<store>()) return place_error(write->target, write->offset);
  if (const auto* update = s.as<atomic_update>()) return update_error(*update);
  if (const auto* choice = s.as<branch>()) return mismatch("a condition", choice->condition->type, type::boolean);
  if (const auto* loop = s.as<counted_loop>()) return loop_error(*loop);
  if (const auto* read = s.as<wide_load>()) return wide_error(read->targets, read->source, read->offset);
  if (const auto* write = s.as<wide_store>()) return wide_error(write->values, write->target, write->offset);
  if (const auto* invocation = s.as<function_call>()) return arguments_error(*invocation);
  const auto* exchange = s.as<shuffle>();
  if (!exchange) return "";
  const bool fits = is_word(exchange->value->type) && exchange->result->type == exchange->value->type;
  return fits && exchange->lane->type == type::i32 ? "" : "a shuffle takes and gives u32 or u64, and its lane is i32";
}

std::optional<type> result_type(intrinsic callee, const std::vector<expr>& arguments) {
  const std::string_view signature = facts_of(callee).signature;
  return signature.empty() ? std::nullopt : type_for(signature[0], first_type(arguments));
}

bool has_fixed_result(intrinsic callee) { return result_type(callee, {}).has_value(); }

} // namespace pcc::ir
