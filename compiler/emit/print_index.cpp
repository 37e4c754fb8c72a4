// Index arithmetic, in a type whose width is chosen when the program is compiled. With 64 bits it means what the IR
// says. With 32 it means the same wherever the plan's test holds.
#include "emit/printer.hpp"

#include "schedule/loops/narrow.hpp"

#include <utility>

namespace pcc::emit {
namespace {

using ir::expr;
using ir::op;

/// An index needs no widening to be added to a pointer.
expr without_widening(const expr& e) {
  return e->op == op::convert && e->operands[0]->type == ir::type::i32 ? e->operands[0] : e;
}

} // namespace

bool printer::is_index(const ir::variable* v) const { return indices_ && indices_->is_index(v); }

printer::text printer::as_index(text value) {
  return {'(' + std::string(index_type) + ')' + std::move(value).at_least(prefix), prefix};
}

/// `e` must be covered. The result has the index type, but for a constant, which may be an int.
printer::text printer::index_expression(const expr& e) {
  if (e->op == op::constant && std::in_range<std::int32_t>(e->integer))
    return constant({.type = ir::type::i32, .integer = e->integer});
  if (is_index(e->variable)) return {name(e->variable), atom};
  if (!schedule::index_arithmetic::is_operation(e)) return as_index(expression(e));

  text first = index_expression(e->operands[0]);
  if (e->op == op::convert) {
    const bool may_truncate = e->type == ir::type::i32 && !e->sure;
    return may_truncate ? as_index({'(' + type(e->type) + ')' + std::move(first).at_least(prefix), prefix}) : first;
  }
  text second = index_expression(e->operands[1]);
  if (e->op != op::minimum && e->op != op::maximum) return infix(*e, std::move(first), std::move(second));
  // These are overloaded, so both arguments need the same type.
  if (e->operands[0]->op == op::constant) first = as_index(first);
  if (e->operands[1]->op == op::constant) second = as_index(second);
  const ir::intrinsic callee = e->op == op::minimum ? ir::intrinsic::minimum : ir::intrinsic::maximum;
  return {fill(*pattern_for(callee, e->type), {first.spelling, second.spelling}), prefix};
}

/// `value`, in the type that `target` is declared with.
printer::text printer::assigned_value(const ir::variable* target, const expr& value) {
  if (!is_index(target)) return expression(value);
  return indices_->covers_definition(target, value) ? index_expression(value) : as_index(expression(value));
}

/// `index` is `offset` in elements.
printer::text printer::subscript(const expr& offset, const expr& index) {
  const bool fits = indices_ && (is_index(index->variable) || (indices_->covers(offset) && indices_->covers(index)));
  return fits ? index_expression(index) : expression(without_widening(index));
}

printer::text printer::byte_offset(const expr& offset, ir::type t) {
  if (!indices_ || !indices_->covers(offset) || ir::size_of(t) == 1) return subscript(offset, offset);
  const expr index = ir::exact_quotient(offset, ir::size_of(t));
  if (!index) return subscript(offset, offset);
  // Scaled in 64 bits, as the compiler would scale a subscript.
  return {fill("($0)$1 * $2",
               {type(ir::type::i64), subscript(offset, index).at_least(prefix), std::to_string(ir::size_of(t))}),
          product};
}

} // namespace pcc::emit
