#include "analysis/definitions.hpp"

#include "analysis/liveness.hpp"

namespace pcc::analysis {

using namespace ir;

definitions::definitions(const block& body, bool loads) : loads_(loads) {
  walk(body, [&](const stmt& s) {
    const auto* a = s.as<assign>();
    if (a && (!values_.try_emplace(a->target, a->value).second || mentions(a->value, a->target)))
      values_[a->target] = nullptr;
  });
}

// If one assignment comes before every use of a variable, and the same is true of its operands, none of those can
// change between that assignment and a use.
definitions definitions::exact(const block& body, const std::function<bool(const expr&)>& is_wanted) {
  definitions found(body, true);
  const variable_set inputs = inputs_of(body), assigned = assigned_in(body);
  const auto is_steady = [&](variable* v) {
    const auto definition = found.values_.find(v);
    return !assigned.contains(v) || (!inputs.contains(v) && (definition == found.values_.end() || definition->second));
  };
  const auto is_obstacle = [&](const expr& e) { return !is_wanted(e) || (e->variable && !is_steady(e->variable)); };
  definitions kept({}, true);
  for (variable* v : assigned)
    if (found.values_.contains(v) && is_steady(v) && !any_of(found.values_[v], is_obstacle))
      kept.values_[v] = found.values_[v];
  return kept;
}

expr definitions::expanded(expr e) const {
  constexpr int most_rounds = 8, most_nodes = 200;
  expr before;
  for (int round = 0; round < most_rounds && e != before && node_count(e) < most_nodes; ++round)
    e = rewrite(before = e, [&](const expr& part) {
      const auto found = values_.find(part->variable);
      return found != values_.end() && found->second && (loads_ || !reads_memory(found->second)) ? found->second : part;
    });
  return e;
}

bool definitions::is_unsteady(const expr& e) const {
  return any_of(e, [&](const expr& part) {
    const auto found = values_.find(part->variable);
    return found != values_.end() && !found->second;
  });
}

} // namespace pcc::analysis
