#include "ir/expr.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <compare>
#include <tuple>

namespace pcc::ir {

int size_of(type t) {
  constexpr std::array sizes{1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8, 8};
  return sizes.at(static_cast<std::size_t>(t));
}

bool is_float(type t) { return t == type::f16 || t == type::f32 || t == type::f64; }
bool is_integer(type t) { return t >= type::i8 && t <= type::u64; }
bool is_signed(type t) { return t == type::i8 || t == type::i16 || t == type::i32 || t == type::i64; }

type unsigned_of(type t) {
  const int size = size_of(t);
  if (size <= 2) return size == 1 ? type::u8 : type::u16;
  return size == 4 ? type::u32 : type::u64;
}

std::string_view name_of(type t) {
  constexpr std::array names{"bool", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "f32", "f64", "ptr"};
  return names.at(static_cast<std::size_t>(t));
}

std::optional<std::int64_t> constant_of(const expr& e) {
  if (e->op != op::constant || is_float(e->type)) return std::nullopt;
  return e->integer;
}

int compare(const expr& a, const expr& b) {
  if (a == b) return 0;
  const auto key = [](const node& n) {
    // Where a pointer came from does not change what is behind it.
    const std::string_view name = n.op == op::call ? std::string_view(n.name) : std::string_view();
    return std::tuple(n.op, n.type, n.integer, std::bit_cast<std::int64_t>(n.real), n.variable ? n.variable->id : 0,
                      n.array ? n.array->id : 0, n.callee, name, n.operands.size());
  };
  if (const auto order = key(*a) <=> key(*b); std::is_neq(order)) return std::is_lt(order) ? -1 : 1;
  for (std::size_t k = 0; k < a->operands.size(); ++k)
    if (const int order = compare(a->operands[k], b->operands[k])) return order;
  return 0;
}

expr rewrite(const expr& e, const std::function<expr(const expr&)>& change) {
  if (e->operands.empty()) return change(e);
  std::vector<expr> operands;
  operands.reserve(e->operands.size());
  for (const expr& operand : e->operands) operands.push_back(rewrite(operand, change));
  if (operands == e->operands) return change(e);
  return change(with_operands(e, std::move(operands)));
}

void visit(const expr& e, const std::function<void(const expr&)>& see) {
  for (const expr& operand : e->operands) visit(operand, see);
  see(e);
}

bool any_of(const expr& e, const std::function<bool(const expr&)>& test) {
  return test(e) || std::ranges::any_of(e->operands, [&](const expr& operand) { return any_of(operand, test); });
}

int node_count(const expr& e) {
  int count = 1;
  for (const expr& operand : e->operands) count += node_count(operand);
  return count;
}

expr base_of(const expr& pointer) { return pointer->op == op::advance ? pointer->operands[0] : pointer; }
expr offset_of(const expr& pointer) { return pointer->op == op::advance ? pointer->operands[1] : integer(0); }

bool mentions(const expr& e, const variable* v) {
  return any_of(e, [&](const expr& part) { return part->variable == v; });
}

bool reads_memory(const expr& e) {
  return any_of(e, [](const expr& part) { return part->op == op::load || part->op == op::dereference; });
}

expr substitute(const expr& e, const variable* v, const expr& value) {
  return rewrite(e, [&](const expr& part) { return part->variable == v ? value : part; });
}

} // namespace pcc::ir
