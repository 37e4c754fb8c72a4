#include "parallelise/reduce/reductions.hpp"

#include "analysis/liveness.hpp"
#include "ir/updates.hpp"
#include "parallelise/reduce/speculation.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

refusal not_a_reduction(const carried_state& state, const variable* v) {
  std::optional<location> read, write;
  walk(state.body, [&](const stmt& s) {
    for (const expr* e : exprs_of(s))
      if (!read && mentions(*e, v)) read = s.where;
    if (const auto* a = s.as<assign>(); a && a->target == v && !write) write = s.where;
  });
  const location& loop = state.region.where;
  return {
      {read.value_or(loop), fmt::format("iterations of this parallel loop depend on each other through '{}'", v->name)},
      {{write.value_or(loop), fmt::format("an iteration writes '{}' here, and the next may read that value", v->name)},
       {loop, fmt::format("set '{}' at the start of each iteration, use it only as a sum, a product, a minimum or the "
                          "like, or remove [[parallel]]",
                          v->name)}}};
}

/// `if (x < low) ... else if (x > high) ...` needs no `else` while `low <= high`, which then stays so.
void separate_extremes(carried_state& state, reductions& found) {
  const auto is_carried = [&](const expr& e) {
    return any_of(e, [&](const expr& part) { return part->variable && state.carried.contains(part->variable); });
  };
  const auto rule_of = [&](const stmt& s) {
    const auto rule = s.as<branch>() ? contest_in(s.as<branch>()->condition, is_carried) : std::nullopt;
    return rule && rule->best->variable && !rule->on_nan && assigns(s.as<branch>()->then, rule->best->variable)
               ? rule
               : std::nullopt;
  };
  replace_statements(state.body, [&](stmt& s, block& out) {
    const auto first = rule_of(s);
    block rest = first ? s.as<branch>()->otherwise : block();
    const auto second = rest.size() == 1 && rest[0].as<branch>() && rest[0].as<branch>()->otherwise.empty()
                            ? rule_of(rest[0])
                            : std::nullopt;
    out.push_back(std::move(s));
    if (!second || first->least == second->least || (first->on_ties && second->on_ties) ||
        first->best->type != second->best->type || !same(first->candidate, second->candidate) ||
        !is_same_value(convert(first->best->type, bare(first->candidate)), first->candidate))
      return;
    out.back().as<branch>()->otherwise.clear();
    append(out, std::move(rest));
    const variable *low = (first->least ? first : second)->best->variable,
                   *high = (first->least ? second : first)->best->variable;
    const auto start = [&](const variable* v) { return convert(widened(v->type), state.starts.at(v)); };
    found.obstacles.emplace_back(negation(less_equal(start(low), start(high))),
                                 fmt::format("'{}' starts above '{}', so the 'else' between their updates makes the "
                                             "order of the iterations matter",
                                             low->name, high->name));
  });
}

void keep_last_value(carried_state& state, variable* v, reductions& found) {
  symbols& names = *state.region.symbols;
  const location& where = state.region.where;
  const expr start = state.starts.contains(v) ? state.starts.at(v) : zero(v->type);
  std::set<expr, expr_order> values;
  walk(state.body, [&](const stmt& s) {
    if (const auto* a = s.as<assign>(); a && a->target == v) values.insert(a->value);
  });
  found.explanation.push_back(fmt::format("'{}' keeps the last value that an iteration gives it", v->name));
  const expr other = found.add(names, v, start, start);
  if (const expr& only = *values.begin(); values.size() == 1 && !is_float(v->type) && state.region.is_invariant(only)) {
    found.combine.push_back({assign{v, select(equal(other, only), only, use(v))}, where});
    return;
  }
  variable* when = names.new_variable(v->name + "_when", type::i64);
  replace_statements(state.body, [&](stmt& s, block& out) {
    const auto* a = s.as<assign>();
    if (a && a->target == v) out.push_back({assign{when, use(state.region.position)}, s.where});
    out.push_back(std::move(s));
  });
  const expr other_when = found.add(names, when, integer(-1), integer(-1));
  found.combine.push_back(
      {branch{less(use(when), other_when), {{assign{v, other}, where}, {assign{when, other_when}, where}}}, where});
  found.order = std::max(found.order, order::increasing);
}

void keep_first_failure(region& r, reductions& found) {
  std::vector<expr> others;
  block take;
  for (variable* v : r.failure) {
    others.push_back(found.add(*r.symbols, v, integer(0), integer(0)));
    take.push_back({assign{v, others.back()}, r.where});
  }
  const expr earlier = either(equal(use(r.failure[0]), integer(0)), less(others[1], use(r.failure[1])));
  found.combine.push_back({branch{both(not_equal(others[0], integer(0)), earlier), std::move(take)}, r.where});
  found.order = std::max(found.order, order::increasing);
  found.explanation.emplace_back("the host takes an error path for the first iteration that reaches one");
}

} // namespace

expr reductions::add(symbols& names, variable* v, expr start, expr identity) {
  accumulators.push_back({v, std::move(identity), names.new_variable("other_" + v->name, v->type)});
  starts.push_back(std::move(start));
  return use(accumulators.back().other);
}

bool reductions::has(variable* v) const {
  return replaced.contains(v) || std::ranges::count(accumulators, v, &accumulator::value) != 0;
}

reductions find_reductions(region& r, block& body, const std::map<const variable*, expr>& starts,
                           const std::set<const variable*>& live_out) {
  carried_state state{r, body, starts};
  const auto exposed = read_before_written(body);
  walk(body, [&](const stmt& s) {
    const auto* a = s.as<assign>();
    if (!a || std::ranges::count(r.failure, a->target) != 0) return;
    // One that has no value before the loop is read first only on a path that is never taken.
    if (exposed.contains(a->target) && starts.contains(a->target)) state.carried.insert(a->target);
    if (live_out.contains(a->target)) state.results.insert(a->target);
  });

  reductions found;
  separate_extremes(state, found);
  const block for_winners = make_winners_harmless(state, found);
  for (variable* v : state.carried)
    if (!found.has(v) && !match_fold(state, v, found) && !match_selection(state, v, found) &&
        !match_position(state, v, found) && !match_ranking(state, v, found) &&
        !match_first_candidate(state, v, found) && !match_complex_product(state, v, found))
      throw not_a_reduction(state, v);
  for (variable* v : state.results)
    if (!found.has(v)) keep_last_value(state, v, found);
  if (!r.failure.empty() && assigns(body, r.failure[0])) keep_first_failure(r, found);
  append(found.finish, for_winners);
  return found;
}

} // namespace pcc::parallelise
