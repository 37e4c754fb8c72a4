#include "schedule/loops/strides.hpp"

#include "ir/polynomial.hpp"

namespace pcc::schedule {
namespace {

constexpr std::int64_t cache_line = 64;
constexpr double loop_weight = 16;

bool is_in_memory(const array* a) { return a->space == ir::space::global || a->space == ir::space::scratch; }

double worth(const expr& offset, type t, const array* a, variable* index) {
  if (!is_in_memory(a)) return 0;
  // A quotient changes only now and then.
  const expr mostly = rewrite(offset, [](const expr& e) { return e->op == op::divide ? ir::zero(e->type) : e; });
  switch (pace_of(mostly, t, index)) {
  case pace::unit: return 1;
  case pace::near: return 0.5;
  case pace::far: return -1;
  default: return 0;
  }
}

} // namespace

pace pace_of(const expr& offset, type t, variable* index) {
  const auto stride = ir::polynomial::of(offset).stride_of(index);
  if (!stride) return pace::irregular;
  const auto bytes = stride->constant();
  if (!bytes || *bytes >= cache_line || *bytes <= -cache_line) return pace::far;
  return *bytes == 0 ? pace::still : *bytes == size_of(t) ? pace::unit : pace::near;
}

double locality(const block& body, variable* index) {
  double score = 0;
  for (const stmt& s : body) {
    for (const expr* e : exprs_of(s))
      visit(*e, [&](const expr& part) {
        if (part->op == op::load) score += worth(part->operands[0], part->type, part->array, index);
      });
    // A scattered store costs more than a scattered load.
    if (const auto* w = s.as<ir::store>()) score += 1.5 * worth(w->offset, w->value->type, w->target, index);
    if (const auto* u = s.as<ir::atomic_update>()) score += 1.5 * worth(u->offset, u->value->type, u->target, index);
    const bool repeats = s.as<ir::counted_loop>() || s.as<ir::endless_loop>();
    for (const block* inner : blocks_of(s)) score += (repeats ? loop_weight : 1) * locality(*inner, index);
  }
  return score;
}

std::vector<axis> in_memory_order(const context& c, const nest& n) {
  std::vector<axis> axes = n.axes;
  if (order_of(c, n) == ir::order::any)
    std::ranges::stable_sort(axes, {}, [&](const axis& a) { return locality(n.body, a.index); });
  return axes;
}

bool runs_along_rows(const context& c, const nest& n) {
  variable* across = in_memory_order(c, n).back().index;
  const variable_set assigned = assigned_in(n.body);
  int balance = 0;
  walk(n.body, [&](const stmt& s) {
    const auto* loop = s.as<ir::counted_loop>();
    if (!loop) return;
    const variable_set inner = assigned_in({s});
    for (const ir::touch& t : touches_of(loop->body)) {
      if (!is_in_memory(t.array)) continue;
      const pace along = pace_of(t, loop->index), between = pace_of(t, across);
      // The start of a row may come from data.
      const bool moves = between != pace::still || any_of(t.offset, [&](const expr& e) {
                           return e->variable && assigned.contains(e->variable) && !inner.contains(e->variable);
                         });
      if (is_close(along) && moves && !is_close(between)) ++balance;
      if (along == pace::far && is_close(between)) --balance;
    }
  });
  return balance > 0;
}

expr is_aligned(const context& c, array* a, const expr& offset, std::int64_t bytes) {
  // The factor of each product of variables must be a multiple.
  std::map<ir::polynomial::monomial, ir::polynomial, ir::polynomial::monomial_order> factors;
  if (a->space == ir::space::global)
    factors[{}] = ir::polynomial::unknown(
        binary(op::bit_and, ir::call(type::i64, intrinsic::to_integer, {address(a)}), integer(15)));
  const ir::polynomial whole = ir::polynomial::of(offset);
  for (const auto& [unknowns, coefficient] : whole.terms()) {
    ir::polynomial::monomial known, varying;
    for (const expr& e : unknowns) (c.is_launch_constant(e) ? known : varying).push_back(e);
    factors[varying].add(known, coefficient % bytes);
  }
  expr all = integer(0);
  for (const auto& [varying, factor] : factors) all = binary(op::bit_or, all, factor.to_expr());
  return is_zero(binary(op::bit_and, all, integer(bytes - 1)));
}

} // namespace pcc::schedule
