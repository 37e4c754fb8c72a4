#include "schedule/loops/contraction.hpp"

#include "ir/polynomial.hpp"
#include "schedule/loops/strides.hpp"
#include "schedule/loops/windows.hpp"

namespace pcc::schedule {
namespace {

constexpr int most_operations = 200, most_state_bytes = 32;
constexpr std::size_t most_operands = 4;

/// Takes out the operands that do not change along `across`.
contraction_side extract(const context& c, const nest& n, ir::counted_loop& loop, const axis& along,
                         const contraction_side& across) {
  variable_set changing = assigned_in(n.body);
  changing.erase(loop.index);
  changing.insert(across.along.index);
  for (const operand& o : across.operands) changing.insert(o.name);
  const array_set written = written_in(n.body);
  return {along, extract_operands(
                     c, loop.body, along.index->name,
                     [&](const expr& e) { return !mentions_any(e, changing) && !reads_any(e, written); },
                     [&](const expr& e) { return mentions(e, along.index) && mentions(e, loop.index); })};
}

std::optional<contraction> in_rectangle(const context& c, const nest& n) {
  const auto parts = as_single_loop(c, n);
  if (!parts || has_loop(parts->loop.body) || escapes(parts->loop.body) || order_of(c, n) != ir::order::any ||
      operations_in(n.body) > most_operations || constant_of(parts->loop.count).value_or(8) < 8)
    return std::nullopt;
  const std::vector<axis> axes = in_memory_order(c, {n.axes, sequence(parts->before, parts->after)});
  for (std::size_t j = axes.size(); j-- > 1;)
    for (std::size_t i = j; i-- > 0;) {
      contraction found{*parts};
      found.rows = extract(c, n, found.loop, axes[i], {axes[j]});
      found.columns = extract(c, n, found.loop, axes[j], found.rows);
      const std::size_t row_operands = found.rows.operands.size(), column_operands = found.columns.operands.size();
      if (row_operands == 0 || column_operands == 0 || row_operands + column_operands > most_operands) continue;
      found.batches = without(without(axes, j), i);
      variable_set needed = inputs_of(found.loop.body);
      needed.merge(inputs_of(found.after));
      for (variable* v : assigned_in(sequence(found.before, found.loop.body)))
        if (needed.contains(v)) {
          found.state.insert(v);
          found.state_bytes += std::max(4, size_of(v->type));
        }
      for (const contraction_side* side : {&found.rows, &found.columns})
        for (const operand& o : side->operands)
          found.widest_operand = std::max(found.widest_operand, size_of(o.name->type));
      if (!found.state.empty() && found.state_bytes <= most_state_bytes) return found;
    }
  return std::nullopt;
}

/// Makes one axis of a side's own and of the batches that do not change the operands of the `other`.
void merge_batches(context& c, const nest& n, contraction& whole, contraction_side& side,
                   const contraction_side& other) {
  std::vector<axis> merged;
  for (const axis& a : in_memory_order(c, n)) {
    const auto is_it = [&](const axis& batch) { return batch.index == a.index; };
    const auto moves = [&](const operand& o) { return mentions(o.value, a.index); };
    if (is_it(side.along) || (std::ranges::none_of(other.operands, moves) && std::erase_if(whole.batches, is_it) != 0))
      merged.push_back(a);
  }
  if (merged.size() == 1) return;
  const std::string& name = side.along.index->name;
  side.along = {c.new_index(name), c.derive(name + "_count", volume(merged))};
  std::ranges::copy(spell_out_axes(whole.before, merged, use(side.along.index)), std::back_inserter(whole.quotients));
  for (block* part : {&whole.loop.body, &whole.after}) spell_out_axes(*part, merged, use(side.along.index));
  for (operand& o : side.operands) {
    block definition{set(o.name, o.value)};
    spell_out_axes(definition, merged, use(side.along.index));
    o.value = definition.front().as<ir::assign>()->value;
  }
}

std::optional<contraction> over_window(context& c, const nest& n) {
  const auto window = flatten_window(c, n);
  auto found = window ? in_rectangle(c, window->flat) : std::nullopt;
  if (!found || !is_harmless(found->loop.body)) return std::nullopt;
  found->after = sequence(window->repair, found->after);
  found->condition = window->condition;
  found->quotients = window->quotients;
  const nest results{n.axes, as_single_loop(c, n).value().after};
  merge_batches(c, results, *found, found->columns, found->rows);
  merge_batches(c, results, *found, found->rows, found->columns);
  return found;
}

/// A nest in which the count of `inner` grows or shrinks by one with each iteration of `outer`. If `skewed`, its loop
/// started at `outer` plus a constant.
std::optional<contraction> in_triangle(context& c, nest n, std::size_t outer, std::size_t inner, bool skewed) {
  const axis p = n.axes[outer];
  axis& q = n.axes[inner];
  const auto count_at = [count = q.count, &p](const expr& place) { return ir::substitute(count, p.index, place); };
  const expr inside = skewed ? less_equal(use(p.index), use(q.index)) : less(use(q.index), q.count);
  const expr has_points = less(integer(0), q.count);
  // The launch may run only some iterations of the outer loop, and no operand may be read for the others.
  const expr widest = skewed ? count_at(integer(0)) : maximum(count_at(integer(0)), count_at(p.extent - 1));
  q = {q.index, c.derive(q.index->name + "_count", maximum(widest, integer(0)))};
  if (skewed) {
    n.body = substitute(std::move(n.body), q.index, use(q.index) - use(p.index));
    rewrite(n.body, [&](const expr& e) {
      return e->op == op::load ? with_operands(e, {ir::polynomial::of(e->operands[0]).to_expr()}) : e;
    });
  }
  auto found = in_rectangle(c, n);
  if (!found || !is_harmless(found->loop.body)) return std::nullopt;
  const bool by_rows = found->rows.along.index == p.index;
  contraction_side &own = by_rows ? found->rows : found->columns, &other = by_rows ? found->columns : found->rows;
  if (own.along.index != p.index || other.along.index != q.index) return std::nullopt;
  for (operand& o : own.operands) o.value = select(has_points, o.value, ir::zero(o.value->type));
  found->inside = inside;
  found->before = when(inside, std::move(found->before));
  found->after = when(inside, std::move(found->after));
  return found;
}

} // namespace

expr contraction::meets(const expr& first_row, const expr& last_row, const expr& first_column,
                        const expr& last_column) const {
  expr any = ir::boolean(false);
  for (const auto& [i, j] : {std::pair(first_row, first_column),
                             {first_row, last_column},
                             {last_row, first_column},
                             {last_row, last_column}})
    any = either(any, ir::substitute(ir::substitute(inside, rows.along.index, i), columns.along.index, j));
  return any;
}

std::optional<contraction> as_contraction(context& c, const nest& n) {
  if (is_rectangular(n)) {
    const auto plain = in_rectangle(c, n);
    return plain ? plain : over_window(c, n);
  }
  const auto varies = [](const axis& a) { return a.count != nullptr; };
  if (std::ranges::count_if(n.axes, varies) != 1) return std::nullopt;
  const std::size_t inner = std::ranges::find_if(n.axes, varies) - n.axes.begin();
  const expr& count = n.axes[inner].count;
  for (std::size_t outer = 0; outer < inner; ++outer) {
    const auto stride = ir::polynomial::of(count).stride_of(n.axes[outer].index);
    const std::int64_t slope = stride ? stride->constant().value_or(0) : 0;
    if (std::abs(slope) != 1 || !c.is_launch_constant(ir::substitute(count, n.axes[outer].index, integer(0)))) continue;
    if (auto found = in_triangle(c, n, outer, inner, false)) return found;
    if (slope < 0) return in_triangle(c, n, outer, inner, true);
  }
  return std::nullopt;
}

} // namespace pcc::schedule
