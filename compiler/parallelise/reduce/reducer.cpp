#include "parallelise/reduce/reducer.hpp"
#include "analysis/liveness.hpp"
#include <algorithm>
#include <limits>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

/// What `body` does unless it takes a path that sets one of the `marks`.
block without_paths(block body, const variable_set& marks) {
  const auto is_marked = [&](const block& side) {
    return std::ranges::any_of(side,
                               [&](const stmt& s) { return s.as<assign>() && marks.contains(s.as<assign>()->target); });
  };
  replace_statements(body, [&](stmt& s, block& out) {
    auto* choice = s.as<branch>();
    if (choice && (is_marked(choice->then) || is_marked(choice->otherwise)))
      append(out, std::move(is_marked(choice->then) ? choice->otherwise : choice->then));
    else out.push_back(std::move(s));
  });
  return body;
}

bool agree(const selection& a, const selection& b) {
  return a.ranks_like(b) && (!a.is_empty || same(a.is_empty, b.is_empty)) &&
         std::ranges::equal(a.keys, b.keys, same, &selection::key::best, &selection::key::best);
}

/// Each copy takes the branch `site` for a best of its own, so its `effects` may leave no trace but in the members.
bool only_sets(const block& effects, const stmt& site, const variable_set& members, const variable_set& outlive,
               const block& body) {
  const auto uses = [](const block& part, const array* a) {
    return std::ranges::count(touches_of(part), a, &touch::array);
  };
  const std::set<const variable*> inputs = read_before_written(effects);
  bool is_contained =
      !escapes(effects) && std::ranges::includes(members, read_elsewhere(site.as<branch>()->then, body), by_id());
  walk(effects, [&](const stmt& s) {
    if (const auto* a = s.as<assign>()) {
      is_contained &= !inputs.contains(a->target) && (members.contains(a->target) || !outlive.contains(a->target));
    } else if (const auto* write = s.as<store>()) {
      const array* own = write->target;
      is_contained &=
          own->space == space::thread && own->site > site.where.site && uses(body, own) == uses({site}, own);
    } else {
      is_contained &= !changes_memory(s);
    }
  });
  return is_contained && std::ranges::none_of(members, [&](const variable* v) {
           return find_liveness(effects, {v}).at_start.contains(v);
         });
}

} // namespace

bool reducer::has(const variable* v) const { return std::ranges::count(state, v, &accumulator::value) != 0; }

void reducer::add(variable* v, const expr& start, const expr& identity) {
  state.push_back({v, identity, names->new_variable("other_" + v->name, v->type)});
  starts.push_back(start);
}

expr reducer::other(const expr& e) const {
  return rewrite(e, [&](const expr& part) {
    const auto found = std::ranges::find(state, part->variable, &accumulator::value);
    return found == state.end() ? part : use(found->other);
  });
}

void reducer::add_fold(variable* v, const fold& how, const expr& start) {
  const expr identity = how.identity();
  add(v, start, identity ? identity : start);
  const expr ours = use(v), theirs = other(ours);
  expr merged = how.apply(ours, theirs);
  // An integer that is used as a truth value becomes 0 or 1 only once an iteration updates it.
  if (how.is_logical() && v->type != type::boolean)
    merged = select(equal(theirs, start), ours, select(equal(ours, start), theirs, merged));
  combine.push_back({assign{v, merged}});
}

void reducer::add_selection(const value_map& members, selection rule, variable* position) {
  for (const auto& [v, start] : members) {
    const bool is_wiped = rule.on_nan && v == rule.keys[0].best->variable;
    add(v, start, is_wiped ? real(std::numeric_limits<double>::quiet_NaN(), v->type) : start);
  }
  for (selection::key& k : rule.keys) k.candidate = other(k.best);
  const expr ours = use(position), theirs = other(ours);
  const expr is_later = less(ours, theirs), is_earlier = less(theirs, ours);
  expr wins = rule.is_better(rule.on_ties ? is_later : is_earlier);
  if (rule.is_empty) {
    // The first hit that ends the search, or else the last.
    const expr ends = negation(other(rule.is_empty));
    wins = select(rule.is_empty, either(ends, is_later), both(ends, is_earlier));
  } else if (rule.on_nan) {
    // The other copy has the iterations that follow ours. Its best wins unless ours holds against it.
    std::swap(rule.keys[0].best, rule.keys[0].candidate);
    const expr holds = rule.is_better(boolean(!rule.on_ties));
    wins = both(not_equal(theirs, members.at(position)), either(other(rule.test), negation(holds)));
  }
  variable* taken = names->new_variable("other_wins", type::boolean);
  combine.push_back({assign{taken, wins}});
  for (const auto& [v, start] : members) combine.push_back({assign{v, select(use(taken), other(use(v)), use(v))}});
  order = std::max(order, rule.on_nan ? order::contiguous : order::increasing);
}

std::optional<selected_variables> find_selection(block& body, variable* key, const variable_set& outlive,
                                                 const variable_set& abandon) {
  selected_variables found;
  // Where the state picks an element, any overlap with a written array makes the loop run in order.
  std::set<const array*> looked_up;
  visit(body, [&](const expr& e) {
    if (e->op == op::load && running_state::of(outlive).is_read_by(e)) looked_up.insert(e->array);
  });
  block inside;
  bool is_sound = true;
  const available_values at_start(nullptr, [looked_up](const array* a) { return looked_up.contains(a); });
  at_start.walk(body, [&](stmt& s, const available_values& before) {
    const auto* choice = s.as<branch>();
    if (!is_sound || !choice || !mentions(choice->condition, key)) return;
    const branch usual{choice->condition, without_paths(choice->then, abandon)};
    if (found.sites.empty())
      std::ranges::copy_if(outlive, std::inserter(found.members, found.members.end()),
                           [&](const variable* v) { return assigns(usual.then, v); });
    const running_state state = running_state::of(found.members);
    const update effect = update_of(usual, state, before);
    const auto rule = match_selection(effect, state);
    is_sound = rule && !rule->rounds && choice->otherwise.empty() &&
               (found.sites.empty() || agree(*rule, found.sites[0].rule)) &&
               only_sets(usual.then, s, found.members, outlive, body);
    if (is_sound) found.sites.push_back({&s, *rule, effect});
    inside.push_back(s);
  });
  if (!is_sound || !found.members.contains(key) || !read_elsewhere(inside, body).empty()) return std::nullopt;
  auto everywhere = count_assignments(body), in_sites = count_assignments(inside);
  const auto is_only_set_there = [&](const variable* v) { return everywhere[v] == in_sites[v]; };
  return std::ranges::all_of(found.members, is_only_set_there) ? std::optional(found) : std::nullopt;
}

} // namespace pcc::parallelise
