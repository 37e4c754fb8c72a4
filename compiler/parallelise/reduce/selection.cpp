// A running minimum or maximum, with the variables that record where it was found.
#include "analysis/liveness.hpp"
#include "parallelise/reduce/speculation.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

struct update_site {
  branch* where;
  contest rule;
};

/// Whether `a` is declared in the branch `s`, and so means nothing outside one run of it.
bool is_own(const array& a, const stmt& s, const block& body) {
  const auto uses = [&](const block& part) { return std::ranges::count(touches_of(part), &a, &touch::array); };
  return a.space == space::thread && a.site > s.where.site && uses(body) == uses(s.as<branch>()->then);
}

/// False if `v` is used in any other way.
bool find_updates(block& body, const carried_state& state, const variable* v, std::vector<update_site>& sites) {
  const auto is_tainted = [&](const expr& e) { return mentions(e, v); };
  return std::ranges::all_of(body, [&](stmt& s) {
    auto* choice = s.as<branch>();
    if (choice && is_tainted(choice->condition)) {
      if (!assigns(choice->then, v))
        *choice = {negation(choice->condition), std::move(choice->otherwise), std::move(choice->then)};
      const auto rule = contest_in(choice->condition, is_tainted);
      if (!rule || rule->best->variable != v || !choice->otherwise.empty() ||
          escapes(without_doubts(choice->then, state)))
        return false;
      bool plain = true;
      int updates = 0;
      walk(choice->then, [&](const stmt& inner) {
        const auto* a = inner.as<assign>();
        const auto* write = inner.as<store>();
        plain &= write ? is_own(*write->target, s, state.body) : !changes_memory(inner);
        if (a && a->target == v)
          plain &= ++updates == 1 && is_candidate(*rule, a->value, state.body) &&
                   (bare(rule->candidate)->type == bare(a->value)->type || a->value->op == op::constant);
      });
      sites.push_back({choice, *rule});
      return plain && !read_before_written(choice->then).contains(v);
    }
    const auto* a = s.as<assign>();
    return (!a || a->target != v) && std::ranges::none_of(exprs_of(s), [&](const expr* e) { return is_tainted(*e); }) &&
           std::ranges::all_of(blocks_of(s), [&](block* inner) { return find_updates(*inner, state, v, sites); });
  });
}

} // namespace

expr bare(expr e) {
  for (; e->op == op::convert; e = e->operands[0]) {
    const type from = e->operands[0]->type, to = e->type;
    if (is_float(from) != is_float(to) || size_of(to) <= size_of(from) || (is_signed(from) && !is_signed(to))) break;
  }
  return e;
}

bool is_same_value(const expr& a, const expr& b) {
  // A constant has no conversion to look through.
  if (a->op == op::constant && b->op == op::constant)
    return same(convert(b->type, a), b) && same(convert(a->type, b), a);
  return same(bare(a), bare(b));
}

std::optional<variable_set> followers(const carried_state& state, const std::vector<branch*>& updates,
                                      const variable_set& keys) {
  std::map<const variable*, int> reads_elsewhere, writes_elsewhere;
  const auto tally = [&](const block& part, int amount) {
    visit(part, [&](const expr& e) { reads_elsewhere[e->variable] += amount; });
    walk(part, [&](const stmt& s) {
      if (const auto* a = s.as<assign>()) writes_elsewhere[a->target] += amount;
    });
  };
  tally(state.body, 1);
  for (const branch* update : updates) {
    tally(update->then, -1);
    visit(update->condition,
          [&](const expr& e) { reads_elsewhere[e->variable] -= e->variable && keys.contains(e->variable) ? 1 : 0; });
  }
  variable_set group = keys;
  bool contained = true;
  std::set<const variable*> exposed;
  for (const branch* update : updates) exposed.merge(read_before_written(without_doubts(update->then, state)));
  for (const branch* update : updates) {
    walk(without_doubts(update->then, state), [&](const stmt& s) {
      const auto* a = s.as<assign>();
      if (!a) return;
      contained &= reads_elsewhere[a->target] == 0 && !exposed.contains(a->target);
      if (state.results.contains(a->target)) group.insert(a->target);
    });
  }
  for (const branch* update : updates)
    for (const variable* member : group) {
      const std::set<const variable*> kept = find_liveness(without_doubts(update->then, state), {member}).at_start;
      contained &= writes_elsewhere[member] == 0 && !kept.contains(member);
    }
  return contained ? std::optional(group) : std::nullopt;
}

std::optional<contest> contest_in(const expr& condition, const std::function<bool(const expr&)>& is_tainted) {
  if (condition->op == op::logical_and) {
    const expr &a = condition->operands[0], &b = condition->operands[1];
    return is_tainted(a) == is_tainted(b) ? std::nullopt : contest_in(is_tainted(a) ? a : b, is_tainted);
  }
  const bool negated = condition->op == op::logical_not;
  const expr& test = negated ? condition->operands[0] : condition;
  if (test->op != op::less && test->op != op::less_equal) return std::nullopt;
  const expr &a = test->operands[0], &b = test->operands[1];
  if (is_tainted(a) == is_tainted(b)) return std::nullopt;
  return contest{.best = bare(is_tainted(a) ? a : b),
                 .candidate = is_tainted(a) ? b : a,
                 .least = is_tainted(b) != negated,
                 .on_ties = (test->op == op::less_equal) != negated,
                 .on_nan = negated};
}

bool is_candidate(const contest& c, const expr& value, const block& body) {
  const definitions known(body, false);
  const auto matches = [&](const expr& stored) {
    return is_same_value(stored, c.candidate) || is_same_value(known.expanded(stored), known.expanded(c.candidate));
  };
  // Rounding keeps the order of numbers, which truncating an integer does not.
  return matches(value) || (value->op == op::convert && is_float(value->type) && matches(value->operands[0]));
}

bool match_selection(carried_state& state, variable* v, reductions& found) {
  std::vector<update_site> sites;
  if (v->type == type::f16 || !find_updates(state.body, state, v, sites) || sites.empty()) return false;
  const contest rule = sites[0].rule;
  const auto differs = [&](const update_site& site) {
    return std::tie(site.rule.least, site.rule.on_ties, site.rule.on_nan) !=
           std::tie(rule.least, rule.on_ties, rule.on_nan);
  };
  std::vector<branch*> updates;
  std::ranges::transform(sites, std::back_inserter(updates), &update_site::where);
  const auto group = std::ranges::any_of(sites, differs) ? std::nullopt : followers(state, updates, {v});
  if (!group) return false;

  symbols& names = *state.region.symbols;
  const location& where = state.region.where;
  // When a NaN wins, it wipes out all that came before. A copy then starts as NaN, and `when` is 1 once it has
  // seen a value and 2 once it has seen a NaN.
  variable* when = names.new_variable(v->name + "_when", type::i64);
  for (const update_site& site : sites) {
    const expr seen =
        maximum(use(when), select(call(type::boolean, intrinsic::isnan, {use(v)}), integer(2), integer(1)));
    site.where->then.push_back(
        {assign{when, rule.on_nan ? seen : use(state.region.position)}, site.where->then[0].where});
  }
  const expr other_when = found.add(names, when, integer(-1), integer(-1));
  block take{{assign{when, rule.on_nan ? maximum(use(when), other_when) : other_when}, where}};
  expr other;
  std::string others;
  for (variable* member : *group) {
    const expr start = state.starts.contains(member) ? state.starts.at(member) : zero(member->type);
    const expr identity = member == v && rule.on_nan ? real(std::numeric_limits<double>::quiet_NaN(), v->type) : start;
    const expr theirs = found.add(names, member, start, identity);
    take.push_back({assign{member, theirs}, where});
    if (member == v) other = theirs;
    else others += fmt::format("{} '{}'", others.empty() ? ", along with" : " and", member->name);
  }
  const type wide = size_of(v->type) < 4 ? type::i32 : v->type;
  const expr low = convert(wide, rule.least ? other : use(v)), high = convert(wide, rule.least ? use(v) : other);
  const expr tie_break = rule.on_ties ? less(use(when), other_when) : less(other_when, use(when));
  const expr wins = rule.on_nan ? either(equal(other_when, integer(2)),
                                         negation(rule.on_ties ? less(high, low) : less_equal(high, low)))
                                : either(less(low, high), both(equal(low, high), tie_break));
  found.combine.push_back({branch{both(less_equal(integer(0), other_when), wins), std::move(take)}, where});
  found.order = std::max(found.order, rule.on_nan ? order::contiguous : order::increasing);
  found.explanation.push_back(
      fmt::format("'{}' is reduced as a {}{}", v->name, rule.least ? "minimum" : "maximum", others));
  if (rule.on_nan)
    found.explanation.push_back(fmt::format("a NaN would replace '{}', so the order matters; std::f{} is faster",
                                            v->name, rule.least ? "min" : "max"));
  return true;
}

} // namespace pcc::parallelise
