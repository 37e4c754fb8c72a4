#include "schedule/loops/inner_winners.hpp"

#include "ir/polynomial.hpp"

namespace pcc::schedule {
namespace {

struct search {
  variable *best = nullptr, *place = nullptr;
  bool wants_least = false;
};

/// Whether `value` grows with each iteration. `earlier` are the statements of the iteration that come before it.
bool counts_turns(expr value, variable* index, const block& earlier, variable_set changing) {
  for (auto s = earlier.rbegin(); s != earlier.rend(); ++s)
    if (const auto* a = s->as<ir::assign>()) value = ir::substitute(value, a->target, a->value);
    else if (mentions_any(value, assigned_in({*s}))) return false;
  changing.erase(index);
  if (!is_integer(value->type) || mentions_any(value, changing) || reads_memory(value)) return false;
  const auto stride = ir::polynomial::of(convert(type::i64, value)).stride_of(index);
  return stride && stride->constant().value_or(0) > 0;
}

std::optional<search> search_in(const block& body, std::size_t position, variable* index) {
  const auto* b = body[position].as<ir::branch>();
  if (!b || b->condition->op != op::less || !b->otherwise.empty() || b->then.size() < 2) return std::nullopt;
  const variable_set own = assigned_in(b->then);
  const auto& sides = b->condition->operands;
  const block earlier(body.begin(), body.begin() + static_cast<std::ptrdiff_t>(position));
  search found;
  for (const stmt& s : b->then) {
    const auto* a = s.as<ir::assign>();
    if (!a || mentions_any(a->value, own) || size_of(a->target->type) < 4) return std::nullopt;
    const bool is_left = sides[0]->variable == a->target;
    if ((is_left || sides[1]->variable == a->target) && same(sides[is_left ? 1 : 0], a->value))
      found.best = a->target, found.wants_least = !is_left;
    else if (counts_turns(a->value, index, earlier, assigned_in(body))) found.place = a->target;
  }
  return found.best && found.place && own.size() == b->then.size() ? std::optional(found) : std::nullopt;
}

} // namespace

void take_winners(const context& c, variable* index, block& rest, inner_reduction& found) {
  for (std::size_t position = rest.size(); position-- > 0;) {
    const std::optional<search> wanted = search_in(rest, position, index);
    if (!wanted) continue;
    const variable_set own = assigned_in({rest[position]});
    block others = rest;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(position));
    if (intersects(own, c.accumulators()) || intersects(own, assigned_in(others)) ||
        std::ranges::any_of(own, [&](variable* v) { return mentions(others, v); }))
      continue;

    // Every copy starts with the loop's starting values, and only a better value replaces those.
    std::map<variable*, variable*, ir::by_id> other;
    for (variable* v : own) found.state.push_back({v, use(v), other[v] = c.new_variable(v->name + "_other", v->type)});
    const expr ours = use(wanted->best), theirs = use(other[wanted->best]);
    variable* wins = c.new_variable("other_wins", type::boolean);
    found.combine.push_back(
        set(wins, either(wanted->wants_least ? less(theirs, ours) : less(ours, theirs),
                         both(equal(ours, theirs), less(use(other[wanted->place]), use(wanted->place))))));
    for (variable* v : own) found.combine.push_back(set(v, select(use(wins), use(other[v]), use(v))));

    // What it reads must still be no running value of another reduction.
    block reads;
    for (const stmt& s : rest[position].as<ir::branch>()->then) {
      const expr& value = s.as<ir::assign>()->value;
      reads.push_back(set(c.new_variable("read", value->type), value));
    }
    others.insert(others.begin() + static_cast<std::ptrdiff_t>(position), reads.begin(), reads.end());
    rest = std::move(others);
  }
}

} // namespace pcc::schedule
