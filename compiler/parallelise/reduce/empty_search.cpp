#include "parallelise/reduce/empty_search.hpp"

#include <utility>

namespace pcc::parallelise {

using namespace analysis;
using namespace ir;

namespace {

/// False if the keys are tested in several parts of the condition.
bool split(const expr& condition, const empty_search& search, empty_search::site& into) {
  const auto& parts = condition->operands;
  if (!search.is_tainted(condition)) {
    into.guard = both(into.guard, condition);
    if (into.test) into.late_guard = both(into.late_guard, condition);
    return true;
  }
  if (condition->op != op::logical_and || (search.is_tainted(parts[0]) && search.is_tainted(parts[1])))
    return !std::exchange(into.test, condition);
  return split(parts[0], search, into) && split(parts[1], search, into);
}

} // namespace

expr with_values(const expr& e, const value_map& values) {
  return rewrite(e,
                 [&](const expr& part) { return values.contains(part->variable) ? values.at(part->variable) : part; });
}

bool empty_search::is_tainted(const expr& e) const {
  return any_of(e, [&](const expr& part) { return part->variable && keys.contains(part->variable); });
}

bool empty_search::is_about_state(const expr& e) const {
  return is_tainted(e) && copy.state.region.is_invariant(with_values(e, starts));
}

bool match_first_candidate(carried_state& state, variable* v, reductions& found) {
  trial t(state, v);
  empty_search search{t};
  for (const branch* choice : t.choices())
    for (variable* each : state.carried)
      if (mentions(choice->condition, each) && assigns(choice->then, each)) search.keys.insert(each);
  const auto group = search.keys.empty() ? std::nullopt : followers(t.state, t.choices(), search.keys);
  if (!group) return false;
  search.group = *group;
  for (const variable* member : *group)
    search.starts[member] = state.starts.contains(member) ? state.starts.at(member) : zero(member->type);
  for (const single_update& update : t.sites) {
    empty_search::site site{update};
    if (!split(update.choice().condition, search, site) || !site.test) return false;
    for (const variable* member : *group) site.values[member] = update.value_of(member);
    search.sites.push_back(std::move(site));
  }
  if (!match_first_hit(search, state.body, found) && !match_first_or_best(search, found)) return false;
  found.order = std::max(found.order, order::increasing);
  state.body = std::move(t.body);
  return true;
}

} // namespace pcc::parallelise
