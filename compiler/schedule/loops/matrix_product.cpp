#include "schedule/loops/matrix_product.hpp"

namespace pcc::schedule {
namespace {

constexpr int most_product_operations = 32;

/// What an iteration of the loop makes of the one variable that it hands on, in terms of that and of the operands.
std::optional<ir::assign> update_of(const contraction& whole) {
  if (operations_in(whole.loop.body) > most_product_operations) return std::nullopt;
  std::map<const variable*, expr> values;
  variable* sum = nullptr;
  for (const stmt& s : whole.loop.body) {
    const auto* a = s.as<ir::assign>();
    if (!a || (whole.state.contains(a->target) && std::exchange(sum, a->target))) return std::nullopt;
    const expr value =
        rewrite(a->value, [&](const expr& e) { return values.contains(e->variable) ? values[e->variable] : e; });
    values[a->target] = value;
  }
  return sum ? std::optional(ir::assign{sum, values[sum]}) : std::nullopt;
}

/// `factor` as a matrix unit takes it, or null if it needs more than this side has.
expr input_from(expr factor, const contraction_side& side, const contraction_side& other, const contraction& whole) {
  variable_set foreign = assigned_in(sequence(whole.before, whole.loop.body));
  foreign.insert(other.along.index);
  for (const operand& o : other.operands) foreign.insert(o.name);
  if (reads_memory(factor) || mentions_any(factor, foreign)) return nullptr;
  for (const operand& o : side.operands) factor = ir::substitute(factor, o.name, o.value);
  if (factor->type == type::f64) return factor;
  const type narrow = factor->op == op::convert ? factor->operands[0]->type : factor->type;
  const bool fits = factor->type == type::f32 ? narrow == type::f16
                                              : factor->type == type::i32 && (narrow == type::i8 || narrow == type::u8);
  return fits ? factor->operands[0] : nullptr;
}

} // namespace

std::optional<matrix_product> as_matrix_product(const context& c, const contraction& whole) {
  const std::optional<ir::assign> update = update_of(whole);
  if (!update || (c.kernel.strict_fp && is_float(update->target->type))) return std::nullopt;
  const expr& value = update->value;
  if (value->op != op::add && value->op != op::subtract) return std::nullopt;
  const std::size_t kept = value->op == op::add && value->operands[1]->variable == update->target ? 1 : 0;
  const expr& term = value->operands[1 - kept];
  if (value->operands[kept]->variable != update->target || term->op != op::multiply) return std::nullopt;
  for (const std::size_t first : {0, 1}) {
    const expr row = input_from(term->operands[first], whole.rows, whole.columns, whole);
    const expr column = input_from(term->operands[1 - first], whole.columns, whole.rows, whole);
    if (row && column) return matrix_product{update->target, value->op == op::subtract, row, column};
  }
  return std::nullopt;
}

} // namespace pcc::schedule
