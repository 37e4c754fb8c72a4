#include "schedule/loops/forward_substitution.hpp"

#include "ir/polynomial.hpp"

#include <span>

namespace pcc::schedule {
namespace {

/// An element is computed again for each read.
constexpr int most_element_operations = 24;

class row_substituter {
public:
  row_substituter(const context& c, const nest& n) : c_(c), written_(written_in(n.body)) {}

  expr condition = ir::boolean(true);

  /// Removes the loops that only fill rows. The reads that it cannot serve stay as they are.
  void run(block& body) {
    for (auto s = body.begin(); s != body.end();) {
      const auto* loop = s->as<ir::counted_loop>();
      if (loop && substitute_later(*loop, {s + 1, body.end()})) {
        s = body.erase(s);
        continue;
      }
      for (block* inner : blocks_of(*s)) run(*inner);
      ++s;
    }
  }

private:
  using row_map = std::map<const array*, ir::store>;

  /// The stores of a loop that does nothing else, with values that do not change in the nest.
  std::optional<row_map> rows_of(const ir::counted_loop& loop) const {
    row_map rows;
    for (const stmt& s : loop.body) {
      const auto* w = s.as<ir::store>();
      if (!w || w->target->space != ir::space::thread || rows.contains(w->target)) return std::nullopt;
      const expr value = rewrite(w->value, [&](const expr& e) {
        const auto earlier = e->op == op::load ? rows.find(e->array) : rows.end();
        const bool is_own = earlier != rows.end() && same(e->operands[0], earlier->second.offset) &&
                            e->type == earlier->second.value->type;
        return is_own ? earlier->second.value : e;
      });
      if (reads_any(value, written_) || reads_memory(w->offset) ||
          operations_in({set(nullptr, value)}) > most_element_operations)
        return std::nullopt;
      rows[w->target] = {w->target, w->offset, value};
    }
    return rows;
  }

  bool substitute_later(const ir::counted_loop& producer, std::span<stmt> later) {
    const auto rows = c_.is_launch_constant(producer.count) ? rows_of(producer) : std::nullopt;
    if (!rows) return false;
    const variable_set changing = assigned_in({later.begin(), later.end()});
    for (const auto& [home, row] : *rows)
      if (mentions_any(row.value, changing) || mentions_any(row.offset, changing)) return false;
    for (stmt& s : later)
      if (auto* consumer = s.as<ir::counted_loop>(); consumer && c_.is_launch_constant(consumer->count))
        rewrite(consumer->body, [&](const expr& e) {
          const auto row = e->op == op::load ? rows->find(e->array) : rows->end();
          const expr place = row == rows->end() ? nullptr : producing_iteration(e, *consumer, row->second, producer);
          return place ? ir::substitute(row->second.value, producer.index, place) : e;
        });
    return true;
  }

  /// Null if it is not known. The `condition` sees to it that the producer has such an iteration.
  expr producing_iteration(const expr& read, const ir::counted_loop& consumer, const ir::store& row,
                           const ir::counted_loop& producer) {
    using ir::polynomial;
    const polynomial offset = polynomial::of(row.offset), own = polynomial::unknown(use(producer.index));
    const std::int64_t stride = offset.stride_of(producer.index).value_or(polynomial()).constant().value_or(0);
    if (read->type != row.value->type || stride < size_of(read->type)) return nullptr;
    const auto place = (polynomial::of(read->operands[0]) - (offset - own * polynomial(stride))).divided_by(stride);
    if (!place) return nullptr;
    const polynomial first = *place - polynomial::unknown(use(consumer.index));
    if (!first.constant()) return nullptr;
    const polynomial spare = polynomial::of(producer.count) - polynomial::of(consumer.count) - first;
    condition = both(condition, both(at_least(first.to_expr(), 0), at_least(spare.to_expr(), 0)));
    return place->to_expr();
  }

  const context& c_;
  array_set written_;
};

} // namespace

std::optional<phases> substitute_thread_arrays(const context& c, const nest& n) {
  if (!writes_thread_arrays(n.body)) return std::nullopt;
  // With one store for each row, no other can come between it and the reads.
  std::map<const array*, int> stores;
  for (const ir::touch& t : touches_of(n.body))
    if (t.writes && t.array->space == ir::space::thread && ++stores[t.array] > 1) return std::nullopt;
  nest result = n;
  row_substituter rows(c, n);
  rows.run(result.body);
  bool is_left = false;
  visit(result.body, [&](const expr& e) { is_left = is_left || stores.contains(e->array); });
  if (is_left || writes_thread_arrays(result.body) || constant_of(rows.condition) == 0) return std::nullopt;
  return phases{{result}, rows.condition};
}

} // namespace pcc::schedule
