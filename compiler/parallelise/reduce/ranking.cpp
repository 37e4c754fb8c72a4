// Choosing the best candidate by more than one comparison with a variable: by several keys, or through an index.
#include "parallelise/reduce/single_update.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

constexpr std::size_t most_keys = 3;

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
        const expr& other = e->operands[1 - side];
        const bool is_candidate = other->op == op::constant && size_of(other->type) > size_of(k.candidate->type)
                                      ? same(other, convert(other->type, k.candidate))
                                      : same(bare(other), k.candidate);
        if (bare(e->operands[side])->variable != k.best || !is_candidate) continue;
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

/// How one update chooses.
struct ranking {
  std::vector<key> keys;
  bool on_ties = false; ///< a candidate that is level in all keys wins

  bool operator==(const ranking& other) const {
    const auto rule = [](const key& k) { return std::pair(k.best, k.least); };
    return on_ties == other.on_ties && std::ranges::equal(keys, other.keys, {}, rule, rule);
  }
};

/// Values that are written out `in_full` compare equal in more cases, unless they are too long for that.
std::optional<ranking> ranking_of(const single_update& update, const variable_set& compared, bool in_full) {
  const auto spelled = [&](const expr& e) { return in_full ? update.in_full(e) : e; };
  std::vector<key> keys;
  for (variable* each : compared) {
    const expr value = update.assigned_to(each);
    if (!value) return {};
    keys.push_back({each, bare(spelled(value))});
  }
  const auto is_tainted = [&](const expr& e) {
    return std::ranges::any_of(compared, [&](const variable* each) { return mentions(e, each); });
  };
  expr test = spelled(update.choice().condition);
  while (test->op == op::logical_and && is_tainted(test->operands[0]) != is_tainted(test->operands[1]))
    test = test->operands[is_tainted(test->operands[0]) ? 0 : 1];
  if (!arrange(test, keys)) return {};
  for (key& k : keys) k.supposed = outcome::level;
  const auto on_ties = decide(test, keys);
  return on_ties ? std::optional(ranking{keys, *on_ties != 0}) : std::nullopt;
}

std::optional<ranking> common_ranking(const trial& t, const variable_set& compared) {
  std::optional<ranking> common;
  for (const single_update& site : t.sites) {
    auto each = ranking_of(site, compared, false);
    if (!each) each = ranking_of(site, compared, true);
    if (!each || (common && common != each)) return {};
    common = each;
  }
  return common;
}

} // namespace

bool match_position(carried_state& state, variable* v, reductions& found) {
  trial t(state, v);
  std::vector<contest> rules;
  expr start;
  for (const single_update& site : t.sites) {
    const auto rule = contest_in(site.choice().condition, [&](const expr& e) { return mentions(e, v); });
    if (!rule || (start && !same(rule->best, rules[0].best))) return false;
    rules.push_back(*rule);
    start = first_looked_up(t, site, *rule, v);
    if (!start) return false;
  }
  if (!start) return false;

  variable* value = state.region.symbols->new_variable(v->name + "_value", start->type);
  for (std::size_t k = 0; k < rules.size(); ++k) {
    auto& [condition, then, otherwise] = t.sites[k].choice();
    condition = rewrite(condition, [&](const expr& e) { return same(e, rules[k].best) ? use(value) : e; });
    then.insert(then.begin(), {assign{value, bare(rules[k].candidate)}, t.sites[k].place->where});
  }
  t.state.starts[value] = start;
  if (!match_selection(t.state, value, found)) return false;
  state.body = std::move(t.body);
  return true;
}

bool match_ranking(carried_state& state, variable* v, reductions& found) {
  trial t(state, v);
  if (t.sites.empty()) return false;
  variable_set compared;
  for (variable* each : state.carried)
    if (mentions(t.sites[0].choice().condition, each) && t.sites[0].assigned_to(each)) compared.insert(each);
  const auto rule = compared.contains(v) && compared.size() <= most_keys ? common_ranking(t, compared) : std::nullopt;
  const auto group = followers(t.state, t.choices(), compared);
  if (!rule || !group) return false;

  const std::vector<key>& keys = rule->keys;
  symbols& names = *state.region.symbols;
  const location& where = state.region.where;
  variable* when = names.new_variable(v->name + "_when", type::i64);
  for (branch* choice : t.choices()) choice->then.push_back({assign{when, use(state.region.position)}, where});
  const expr other_when = found.add(names, when, integer(-1), integer(-1));
  block take{{assign{when, other_when}, where}};
  std::map<const variable*, expr> theirs;
  for (variable* member : *group) {
    const expr start = state.starts.contains(member) ? state.starts.at(member) : zero(member->type);
    take.push_back({assign{member, theirs[member] = found.add(names, member, start, start)}, where});
  }
  expr wins = rule->on_ties ? less(use(when), other_when) : less(other_when, use(when));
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

} // namespace pcc::parallelise
