// Choosing the best candidate by more than one comparison with a variable: by several keys, or through an index.
#include "analysis/reductions.hpp"
#include "ir/polynomial.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace pcc::analysis {
namespace {

using namespace ir;

constexpr std::size_t most_keys = 3;
constexpr int largest_condition = 400;

/// `e` with the values that the assignments just before `end` give, where `wanted` accepts them.
expr written_out(expr e, const block& body, block::const_iterator end,
                 const std::function<bool(const assign&)>& wanted) {
  std::set<const variable*> changed_since;
  while (end != body.begin() && std::prev(end)->as<assign>() && node_count(e) < largest_condition) {
    const assign& a = *(--end)->as<assign>();
    const bool is_first = changed_since.insert(a.target).second;
    if (is_first && wanted(a) &&
        !any_of(a.value, [&](const expr& part) { return changed_since.contains(part->variable); }))
      e = substitute(e, a.target, a.value);
  }
  return e;
}

struct update {
  block* holder = nullptr;
  block::iterator place;

  branch& choice() const { return *place->as<branch>(); }
  expr in_full(const expr& e) const {
    return written_out(e, *holder, place, [](const assign&) { return true; });
  }

  /// What it assigns to `v`, in terms of the values that its condition sees.
  expr value_of(const variable* v) const {
    const block& then = choice().then;
    const auto found = std::ranges::find_if(then, [&](const stmt& s) { return s.as<assign>()->target == v; });
    if (found == then.end()) return nullptr;
    return in_full(written_out(found->as<assign>()->value, then, found, [](const assign&) { return true; }));
  }
};

/// The one place that assigns `v`, if that is a branch which holds nothing but assignments.
std::optional<update> find_update(block& body, const variable* v) {
  std::optional<update> found;
  int assignments = 0;
  const std::function<void(block&)> search = [&](block& part) {
    for (auto s = part.begin(); s != part.end(); ++s) {
      assignments += s->as<assign>() && s->as<assign>()->target == v ? 1 : 0;
      const auto* choice = s->as<branch>();
      if (choice && choice->otherwise.empty() && assigns(choice->then, v) &&
          std::ranges::all_of(choice->then, [](const stmt& inner) { return inner.as<assign>() != nullptr; }))
        found = {&part, s};
      for (block* inner : blocks_of(*s)) search(*inner);
    }
  };
  search(body);
  return assignments == 1 ? found : std::nullopt;
}

/// Moves into the update's condition all that is computed from the carried variables on the way to it.
/// Returns the variables that held those values.
std::set<const variable*> gather_condition(const update& u, const carried_state& state) {
  std::set<const variable*> derived(state.carried.begin(), state.carried.end());
  const auto is_derived = [&](const assign& a) {
    return any_of(a.value, [&](const expr& e) { return derived.contains(e->variable); });
  };
  for (const stmt& s : std::ranges::subrange(u.holder->begin(), u.place))
    if (const auto* a = s.as<assign>(); a && is_derived(*a)) derived.insert(a->target);
  u.choice().condition = written_out(u.choice().condition, *u.holder, u.place, is_derived);
  for (const variable* v : state.carried) derived.erase(v);
  return derived;
}

/// A copy of the state whose one update of `v` has all its reads of the carried variables in its condition.
struct trial {
  block body;
  carried_state state;
  std::optional<update> found;

  trial(const carried_state& from, const variable* v)
      : body(from.body), state{from.region, body, from.starts, from.carried, from.results} {
    found = find_update(body, v);
    if (!found) return;
    const std::set<const variable*> derived = gather_condition(*found, state);
    for (bool removed = true; std::exchange(removed, false);) {
      std::set<const variable*> read(state.results.begin(), state.results.end());
      visit(body, [&](const expr& e) { read.insert(e->variable); });
      replace_statements(body, [&](stmt& s, block& out) {
        const auto* a = s.as<assign>();
        if (a && derived.contains(a->target) && !read.contains(a->target)) removed = true;
        else out.push_back(std::move(s));
      });
    }
    found = find_update(body, v);
  }
};

expr with_plain_offsets(const expr& e) {
  return rewrite(e, [](const expr& part) {
    return part->op == op::load ? with_operands(part, {polynomial::of(part->operands[0]).to_expr()}) : part;
  });
}

/// `e` as the host computes it before the loop, or null.
expr before_loop(const expr& e, region& r, const block& body) {
  const std::vector<touch> touches = touches_of(body);
  const expr value = rewrite(e, [&](const expr& part) {
    const auto global = std::ranges::find(r.globals, part->array, &region::global::array);
    if (part->op != op::load || global == r.globals.end() || !global->address || !r.is_invariant(part->operands[0]) ||
        std::ranges::any_of(touches, [&](const touch& t) { return t.writes && t.array == part->array; }))
      return part;
    r.host.push_back({.kind = host_value::kind::loaded,
                      .target = r.symbols->new_variable(part->array->name, part->type),
                      .value = use(global->address) + part->operands[0],
                      .guarded = true,
                      .before_loop = true,
                      .where = part->where});
    return use(r.host.back().target);
  });
  return r.is_invariant(value) ? value : nullptr;
}

/// How a candidate's key compares with the best one.
enum class outcome : std::uint8_t { below, level, above, unordered };

struct key {
  variable* best = nullptr;
  expr candidate;
  bool least = true;
  outcome supposed = outcome::below;
};

/// The value of `condition` if the keys compare as they are supposed to.
std::optional<std::int64_t> decide(const expr& condition, const std::vector<key>& keys) {
  return constant_of(rewrite(condition, [&](const expr& e) {
    if (e->op < op::equal || e->op > op::less_equal) return e;
    for (const key& k : keys)
      for (const int side : {0, 1}) {
        if (bare(e->operands[side])->variable != k.best || !same(bare(e->operands[1 - side]), k.candidate)) continue;
        const bool level = k.supposed == outcome::level;
        const bool ascends = k.supposed == (side == 1 ? outcome::below : outcome::above);
        return boolean(e->op == op::equal       ? level
                       : e->op == op::not_equal ? !level
                                                : ascends || (level && e->op == op::less_equal));
      }
    return e;
  }));
}

/// Whether the first key that is not level decides `condition`, in every case from key `first` on.
bool is_ranked(const expr& condition, std::vector<key>& keys, std::size_t first, std::optional<bool> settled) {
  if (first == keys.size()) return !settled || decide(condition, keys) == *settled;
  key& k = keys[first];
  return std::ranges::all_of(
      std::array{outcome::below, outcome::level, outcome::above, outcome::unordered}, [&](outcome o) {
        if (o == outcome::unordered && !is_float(k.best->type)) return true;
        k.supposed = o;
        const bool wins = o == (k.least ? outcome::below : outcome::above);
        return is_ranked(condition, keys, first + 1, settled || o == outcome::level ? settled : wins);
      });
}

/// Puts the keys in order and finds their directions. A NaN in a later key would make the order of candidates matter.
bool arrange(const expr& condition, std::vector<key>& keys) {
  const auto id = [](const key& k) { return k.best->id; };
  std::ranges::sort(keys, {}, id);
  do {
    if (std::any_of(std::next(keys.begin()), keys.end(), [](const key& k) { return is_float(k.best->type); })) continue;
    for (unsigned directions = 0; directions < 1U << keys.size(); ++directions) {
      for (std::size_t k = 0; k < keys.size(); ++k) keys[k].least = (directions >> k & 1) == 0;
      if (is_ranked(condition, keys, 0, std::nullopt)) return true;
    }
  } while (std::ranges::next_permutation(keys, {}, id).found);
  return false;
}

} // namespace

bool match_position(carried_state& state, variable* v, reductions& found) {
  trial t(state, v);
  const auto is_tainted = [&](const expr& e) { return mentions(e, v); };
  const auto rule = t.found ? contest_in(t.found->choice().condition, is_tainted) : std::nullopt;
  if (!rule || !same(with_plain_offsets(t.found->in_full(bare(rule->candidate))),
                     with_plain_offsets(substitute(rule->best, v, t.found->value_of(v)))))
    return false;
  const expr start = before_loop(substitute(rule->best, v, state.starts.at(v)), state.region, t.body);
  if (!start) return false;

  variable* value = state.region.symbols->new_variable(v->name + "_value", start->type);
  branch& choice = t.found->choice();
  choice.condition = rewrite(choice.condition, [&](const expr& e) { return same(e, rule->best) ? use(value) : e; });
  choice.then.insert(choice.then.begin(), {assign{value, bare(rule->candidate)}, t.found->place->where});
  t.state.starts[value] = start;
  if (!match_selection(t.state, value, found)) return false;
  state.body = std::move(t.body);
  return true;
}

bool match_ranking(carried_state& state, variable* v, reductions& found) {
  trial t(state, v);
  if (!t.found) return false;
  branch& choice = t.found->choice();
  std::vector<key> keys;
  variable_set compared;
  for (variable* each : state.carried)
    if (const expr value = mentions(choice.condition, each) ? t.found->value_of(each) : nullptr) {
      keys.push_back({each, bare(value)});
      compared.insert(each);
    }
  const auto is_tainted = [&](const expr& e) {
    return std::ranges::any_of(compared, [&](const variable* each) { return mentions(e, each); });
  };
  expr test = t.found->in_full(choice.condition);
  while (test->op == op::logical_and && is_tainted(test->operands[0]) != is_tainted(test->operands[1]))
    test = test->operands[is_tainted(test->operands[0]) ? 0 : 1];
  if (!compared.contains(v) || keys.size() > most_keys || !arrange(test, keys)) return false;
  for (key& k : keys) k.supposed = outcome::level;
  const auto on_ties = decide(test, keys);
  const auto group = followers(t.state, {&choice}, compared);
  if (!on_ties || !group) return false;

  symbols& names = *state.region.symbols;
  const location& where = state.region.where;
  variable* when = names.new_variable(v->name + "_when", type::i64);
  choice.then.push_back({assign{when, use(state.region.position)}, where});
  const expr other_when = found.add(names, when, integer(-1), integer(-1));
  block take{{assign{when, other_when}, where}};
  std::map<const variable*, expr> theirs;
  for (variable* member : *group) {
    const expr start = state.starts.contains(member) ? state.starts.at(member) : zero(member->type);
    take.push_back({assign{member, theirs[member] = found.add(names, member, start, start)}, where});
  }
  expr wins = *on_ties != 0 ? less(use(when), other_when) : less(other_when, use(when));
  for (auto k = keys.rbegin(); k != keys.rend(); ++k) {
    const type wide = size_of(k->best->type) >= 4 ? k->best->type : is_float(k->best->type) ? type::f32 : type::i32;
    const expr ours = convert(wide, use(k->best)), other = convert(wide, theirs[k->best]);
    wins = either(k->least ? less(other, ours) : less(ours, other), both(equal(ours, other), wins));
  }
  found.combine.push_back({branch{both(less_equal(integer(0), other_when), wins), std::move(take)}, where});
  found.order = std::max(found.order, order::increasing);
  found.explanation.push_back(fmt::format("'{}' is reduced as a {}, with ties broken by other variables",
                                          keys[0].best->name, keys[0].least ? "minimum" : "maximum"));
  state.body = std::move(t.body);
  return true;
}

} // namespace pcc::analysis
