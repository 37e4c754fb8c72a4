#include "ir/memory.hpp"

#include "ir/polynomial.hpp"

#include <tuple>

namespace pcc::ir {
namespace {

/// Keeps the shape of the sum, and with it any part that is computed in 32 bits.
expr divide_terms(const expr& e, std::int64_t divisor) {
  if (const auto value = constant_of(e)) return *value % divisor == 0 ? integer(*value / divisor) : nullptr;
  if (e->op != op::add && e->op != op::subtract && e->op != op::multiply) return nullptr;
  const expr a = divide_terms(e->operands[0], divisor), b = divide_terms(e->operands[1], divisor);
  if (e->op != op::multiply) return a && b ? binary(e->op, a, b) : nullptr;
  if (a) return a * e->operands[1];
  return b ? e->operands[0] * b : nullptr;
}

} // namespace

std::vector<touch> touches_of(const block& body) {
  std::vector<touch> all;
  const auto add_load = [&](const expr& e) {
    if (e->op == op::load) all.push_back({e->array, e->operands[0], e->type, false, false, e->unaligned});
  };
  walk(body, [&](const stmt& s) {
    for (const expr* e : exprs_of(s)) visit(*e, add_load);
    if (const auto* w = s.as<store>()) all.push_back({w->target, w->offset, w->value->type, true, false, w->unaligned});
    if (const auto* u = s.as<atomic_update>()) all.push_back({u->target, u->offset, u->value->type, true, true});
    if (const auto* r = s.as<wide_load>()) all.push_back({r->source, r->offset, r->targets[0]->type});
    if (const auto* w = s.as<wide_store>()) all.push_back({w->target, w->offset, w->values[0]->type, true});
  });
  return all;
}

void redirect_loads(block& body, const array* from, array* to, const std::function<expr(const expr&)>& offset_of) {
  rewrite(body, [&](const expr& e) {
    if (e->op != op::load || e->array != from) return e;
    node moved = *e;
    moved.array = to;
    moved.operands[0] = offset_of(e->operands[0]);
    return std::make_shared<const node>(std::move(moved));
  });
}

void redirect(block& body, const array* from, array* to, const std::function<expr(const expr&)>& offset_of) {
  redirect_loads(body, from, to, offset_of);
  walk(body, [&](stmt& s) {
    if (auto* w = s.as<store>(); w && w->target == from)
      std::tie(w->target, w->offset) = std::pair(to, offset_of(w->offset));
    if (auto* u = s.as<atomic_update>(); u && u->target == from)
      std::tie(u->target, u->offset) = std::pair(to, offset_of(u->offset));
    if (auto* r = s.as<wide_load>(); r && r->source == from)
      std::tie(r->source, r->offset) = std::pair(to, offset_of(r->offset));
    if (auto* w = s.as<wide_store>(); w && w->target == from)
      std::tie(w->target, w->offset) = std::pair(to, offset_of(w->offset));
  });
}

expr exact_quotient(const expr& offset, std::int64_t divisor) {
  if (divisor == 1) return offset;
  if (expr quotient = divide_terms(offset, divisor)) return quotient;
  const auto quotient = polynomial::of(offset).divided_by(divisor);
  return quotient ? quotient->to_expr() : nullptr;
}

} // namespace pcc::ir
