#include "schedule/loops/inner_loops.hpp"

#include "ir/polynomial.hpp"
#include "ir/updates.hpp"
#include "parallelise/reduce/speculation.hpp"

namespace pcc::schedule {
namespace {

using ir::polynomial;

expr absolute(const expr& e) { return maximum(e, integer(0) - e); }

bool only_commuting_updates(const context& c, const array* a, const std::vector<ir::touch>& touches,
                            const block& body) {
  std::set<std::pair<op, type>> kinds;
  walk(body, [&](const stmt& s) {
    if (const auto* u = s.as<ir::atomic_update>(); u && u->target == a) kinds.emplace(u->operation, u->value->type);
  });
  return kinds.size() == 1 && !(c.kernel.strict_fp && is_float(kinds.begin()->second)) &&
         std::ranges::all_of(touches, &ir::touch::atomic);
}

/// Each value of `index` must keep to a span of addresses that is no wider than the stride.
expr spans_apart(const context& c, variable* index, const std::vector<ir::touch>& touches, const block& body) {
  const polynomial first = polynomial::of(touches.front().offset);
  std::int64_t low = 0, high = 0;
  for (const ir::touch& t : touches) {
    const auto distance = (polynomial::of(t.offset) - first).constant();
    if (!distance) return nullptr;
    low = std::min(low, *distance);
    high = std::max(high, *distance + size_of(t.type));
  }
  expr span = integer(high - low);
  variable_set changing = assigned_in(body);
  bool regular = true;
  walk(body, [&](const stmt& s) {
    const auto* loop = s.as<ir::counted_loop>();
    if (!loop || !first.mentions(loop->index)) return;
    const auto stride = first.stride_of(loop->index);
    regular = regular && stride && c.is_launch_constant(stride->to_expr()) && c.is_launch_constant(loop->count);
    if (regular) span = span + absolute(stride->to_expr()) * maximum(loop->count - 1, integer(0));
    changing.erase(loop->index);
  });
  const auto stride = first.stride_of(index);
  if (!regular || !stride || !c.is_launch_constant(stride->to_expr()) || mentions_any(first.to_expr(), changing) ||
      reads_any(first.to_expr(), written_in(body)))
    return nullptr;
  const expr apart = less_equal(span, absolute(stride->to_expr()));
  return stride->constant() && constant_of(apart) != 1 ? nullptr : apart;
}

/// A member that rises with the loop's index, and so tells which of two equal candidates came first.
variable* position_among(const parallelise::selected_variables& selected, const ir::counted_loop& loop) {
  const variable_set changing = assigned_in(loop.body);
  const parallelise::update& effect = selected.sites[0].effect;
  for (variable* v : selected.members) {
    const expr stored = effect.after(use(v)), value = stored ? effect.spelled(stored) : nullptr;
    if (!value || !is_integer(v->type) || mentions_any(value, changing) || reads_memory(value)) continue;
    const auto stride = polynomial::of(convert(type::i64, value)).stride_of(loop.index);
    if (stride && stride->constant().value_or(0) > 0) return v;
  }
  return nullptr;
}

/// Whether `key` is that of a search like `if (x < best) best = x, place = k`. If so, it adds the search to `found`.
bool add_search(const context& c, ir::counted_loop loop, variable* key, const variable_set& outlive,
                parallelise::reducer& found) {
  const auto selected = parallelise::find_selection(loop.body, key, outlive);
  if (!selected || selected->sites.size() > 1) return false;
  const auto& [place, rule, effect] = selected->sites[0];
  const auto is_variable = [](const parallelise::selection::key& k) { return k.best->variable != nullptr; };
  bool is_plain = !rule.is_empty && !rule.on_ties && !rule.on_nan && std::ranges::all_of(rule.keys, is_variable) &&
                  constant_of(rule.late_guard) == 1 && only_assigns(place->as<ir::branch>()->then);
  // Each lane takes the branch for a best of its own.
  const analysis::definitions known(loop.body, true);
  visit(place->as<ir::branch>()->then, [&](const expr& e) {
    is_plain &= !parallelise::may_trap(e, known, [&](const expr& divisor) { return c.is_launch_constant(divisor); }) ||
                any_of(rule.test, [&](const expr& tested) { return same(tested, e); });
  });
  parallelise::value_map members;
  for (variable* v : selected->members) {
    is_plain &= size_of(v->type) >= 4 && !c.accumulators().contains(v);
    members[v] = use(v);
  }
  variable* position = is_plain ? position_among(*selected, loop) : nullptr;
  if (position) found.add_selection(members, rule, position);
  return position != nullptr;
}

} // namespace

expr touches_apart(const context& c, variable* index, const block& body) {
  expr all = ir::boolean(true);
  for (const array* a : written_in(body)) {
    std::vector<ir::touch> touches = touches_of(body);
    std::erase_if(touches, [&](const ir::touch& t) { return t.array != a; });
    if (a->space == ir::space::thread) return nullptr;
    if (only_commuting_updates(c, a, touches, body)) continue;
    const expr apart = spans_apart(c, index, touches, body);
    if (!apart) return nullptr;
    all = both(all, apart);
  }
  return all;
}

std::optional<parallelise::reducer> as_spreadable(const context& c, const ir::counted_loop& loop,
                                                  const variable_set& live_after) {
  const expr apart = touches_apart(c, loop.index, loop.body);
  if (!apart || constant_of(apart) != 1 || escapes(loop.body)) return std::nullopt;
  variable_set outlive = assigned_in(loop.body);
  const variable_set inputs = inputs_of(loop.body), accumulators = c.accumulators();
  std::erase_if(outlive, [&](variable* v) {
    return !inputs.contains(v) && !live_after.contains(v) && !accumulators.contains(v);
  });
  parallelise::reducer found(*c.kernel.symbols);
  for (variable* v : outlive) {
    if (found.has(v) || !inputs.contains(v)) continue;
    const auto how = parallelise::match_fold(loop.body, v, outlive);
    if (how && how->operation && !how->is_logical() && !how->is_real_product() && size_of(v->type) >= 4 &&
        !(c.kernel.strict_fp && is_float(v->type)))
      found.add_fold(v, *how, use(v));
    else if (!add_search(c, loop, v, outlive, found)) return std::nullopt;
  }
  return found.state.size() == outlive.size() ? std::optional(found) : std::nullopt;
}

bool compare_as_numbers(block& body, variable* v) {
  const auto how = is_float(v->type) ? parallelise::match_fold(body, v, {}) : std::nullopt;
  if (!how || !how->compares) return false;
  block changed = body;
  walk(changed, [&](stmt& s) {
    const auto* b = s.as<ir::branch>();
    if (b && mentions(b->condition, v) && b->then[0].as<ir::assign>()->target == v)
      s = set(v, select(b->condition, b->then[0].as<ir::assign>()->value, use(v)));
  });
  bool is_plain = parallelise::derived_from({v}, body).size() == 1;
  rewrite(changed, [&](const expr& e) {
    const auto& x = e->operands;
    if (e->op != op::select || !mentions(x[0], v)) return e;
    is_plain &= (x[0]->op == op::less || x[0]->op == op::less_equal) && x[2]->variable == v;
    return is_plain ? operate(how->operation.value(), x[2], x[1]) : e;
  });
  if (is_plain) body = std::move(changed);
  return is_plain;
}

std::vector<variable_set> live_after_each(const block& body, const variable_set& at_end) {
  std::vector<variable_set> lives(body.size(), at_end);
  for (std::size_t k = body.size(); k-- > 1;) {
    const block next{body[k]};
    lives[k - 1] = inputs_of(next, lives[k]);
    if (escapes(next)) lives[k - 1].insert(at_end.begin(), at_end.end());
  }
  return lives;
}

} // namespace pcc::schedule
