#include "schedule/loops/flat_indices.hpp"

#include "ir/polynomial.hpp"
#include "schedule/loops/offsets.hpp"

namespace pcc::schedule {
namespace {

/// Of `index / width` or `index % width`, as an i64; null for any other expression.
expr width_in(const context& c, const expr& e, op operation, variable* index) {
  if (e->op != operation || !is_integer(e->type) || !c.is_launch_constant(e->operands[1])) return nullptr;
  const bool is_index = ir::polynomial::of(convert(type::i64, e->operands[0])) == ir::polynomial::unknown(use(index));
  return is_index ? ir::polynomial::of(convert(type::i64, e->operands[1])).to_expr() : nullptr;
}

/// A width by which both the quotient and the remainder are taken.
expr find_width(const context& c, const block& body, variable* index) {
  constexpr std::int64_t shortest_row = 8;
  std::set<expr, ir::expr_order> of_quotients;
  expr found;
  visit(body, [&](const expr& e) {
    if (const expr width = width_in(c, e, op::divide, index)) of_quotients.insert(width);
  });
  visit(body, [&](const expr& e) {
    const expr width = width_in(c, e, op::remainder, index);
    if (width && of_quotients.contains(width) && constant_of(width).value_or(shortest_row) >= shortest_row)
      found = width;
  });
  return found;
}

} // namespace

expr split_flat_index(context& c, nest& n) {
  const axis flat = n.axes.front();
  variable* first = c.kernel.scalars[0];
  block body = substitute(n.body, first, integer(0));
  const expr width = is_rectangular(n) ? find_width(c, body, flat.index) : nullptr;
  if (!width) return ir::boolean(true);

  variable *row = c.new_index(flat.index->name + "_row"), *column = c.new_index(flat.index->name + "_column");
  rewrite(body, [&](const expr& e) {
    for (const auto& [operation, part] : {std::pair(op::divide, row), {op::remainder, column}})
      if (const expr own = width_in(c, e, operation, flat.index); own && same(own, width))
        return e->type == type::i64 ? use(part) : narrow(e->type, use(part));
    return e;
  });
  n.body = substitute(std::move(body), flat.index, use(row) * width + use(column));
  spell_out_offsets(n.body);
  rewrite(n.body, [](const expr& e) {
    return e->op == op::load ? with_operands(e, {ir::polynomial::of(e->operands[0]).to_expr()}) : e;
  });
  const expr divisor = c.derive("width", maximum(width, integer(1))), rows = c.derive("rows", flat.extent / divisor);
  n.axes.front() = axis_of(c, column, divisor, divisor);
  n.axes.insert(n.axes.begin(), axis_of(c, row, rows, rows));
  return both(is_zero(use(first)), both(equal(divisor, width), equal(rows * divisor, flat.extent)));
}

} // namespace pcc::schedule
