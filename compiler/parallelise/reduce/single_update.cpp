#include "parallelise/reduce/single_update.hpp"

#include "analysis/definitions.hpp"
#include "ir/polynomial.hpp"
#include "parallelise/reduce/flatten.hpp"
#include "parallelise/reduce/fold.hpp"
#include "parallelise/reduce/speculation.hpp"

#include <algorithm>
#include <utility>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

constexpr int largest_condition = 400;

/// The places that assign `v`, if each is a branch which holds nothing but assignments.
std::vector<single_update> find_updates(block& body, const variable* v, const carried_state& state) {
  std::vector<single_update> found;
  std::size_t assignments = 0;
  const std::function<void(block&)> search = [&](block& part) {
    for (auto s = part.begin(); s != part.end(); ++s) {
      assignments += s->as<assign>() && s->as<assign>()->target == v ? 1 : 0;
      const auto* choice = s->as<branch>();
      const block effects = choice && choice->otherwise.empty() && assigns(choice->then, v)
                                ? without_doubts(choice->then, state)
                                : block();
      if (assigns(effects, v) && only_assigns(effects)) found.push_back({&state, &part, s});
      for (block* inner : blocks_of(*s)) search(*inner);
    }
  };
  search(body);
  if (assignments != found.size()) found.clear();
  return found;
}

/// Moves into the update's condition all that is computed from the carried variables on the way to it.
/// Returns the variables that held those values.
std::set<const variable*> gather_condition(const single_update& u, const carried_state& state) {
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

/// Moves a test of `v` from a branch around its update into the update, if all else under that test has no effect.
void sink_test(block& body, const variable* v, const carried_state& state) {
  replace_statements(body, [&](stmt& s, block& out) {
    auto* outer = s.as<branch>();
    const auto within = outer && outer->otherwise.empty() && mentions(outer->condition, v) && !escapes(s) &&
                                !reads_memory(outer->condition)
                            ? find_updates(outer->then, v, state)
                            : std::vector<single_update>();
    if (within.size() != 1) return out.push_back(std::move(s));
    const single_update* inner = within.data();
    const block effects = std::exchange(inner->choice().then, {});
    bool is_pure =
        !any_of(outer->condition, [&](const expr& e) { return e->variable && assigns(outer->then, e->variable); });
    std::map<const variable*, int> reads_outside;
    visit(state.body, [&](const expr& e) { ++reads_outside[e->variable]; });
    for (const block* part : {&std::as_const(outer->then), &effects})
      visit(*part, [&](const expr& e) { --reads_outside[e->variable]; });
    walk(outer->then, [&](stmt& each) {
      const auto* a = each.as<assign>();
      const auto* write = each.as<store>();
      is_pure &= a       ? !state.carried.contains(a->target) && !state.results.contains(a->target) &&
                               reads_outside[a->target] <= 0 && std::ranges::count(state.region.failure, a->target) == 0
                 : write ? write->target->space == space::thread && write->target->site > s.where.site
                         : !changes_memory(each);
      if (!each.as<counted_loop>() && !each.as<endless_loop>()) return;
      walk(*blocks_of(each)[0], [&](const stmt& repeated) { is_pure &= &repeated != &*inner->place; });
    });
    inner->choice().then = effects;
    if (!is_pure) return out.push_back(std::move(s));
    inner->choice().condition = both(outer->condition, inner->choice().condition);
    append(out, std::move(outer->then));
  });
}

/// Those that only work out how a candidate compares with `v`.
void flatten_comparisons(block& body, const variable* v, const carried_state& state) {
  const std::set<const variable*> derived = derived_from(v, body);
  std::set<const variable*> outlive(state.results.begin(), state.results.end());
  for (const auto& start : state.starts) outlive.insert(start.first);
  flatten_choices(body, outlive, [&](const branch& s) {
    return any_of(s.condition, [&](const expr& e) { return derived.contains(e->variable); });
  });
}

/// `e` as the host computes it before the loop, or null.
expr before_loop(const expr& e, region& r) {
  const expr value = rewrite(e, [&](const expr& part) {
    const auto global = std::ranges::find(r.globals, part->array, &region::global::array);
    if (part->op != op::load || global == r.globals.end() || !global->address || !r.is_invariant(part->operands[0]))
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

} // namespace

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

expr with_plain_offsets(const expr& e) {
  return rewrite(e, [](const expr& part) {
    if (part->op == op::load) return with_operands(part, {polynomial::of(part->operands[0]).to_expr()});
    if (part->op != op::shift_right || part->type != type::i64 || constant_of(part->operands[1]) != tag_shift)
      return part;
    constexpr std::int64_t reach = std::int64_t{1} << 32, unit = std::int64_t{1} << tag_shift;
    const std::int64_t known = polynomial::of(part->operands[0]).constant_term();
    const bool is_tagged = known >= unit - reach && known < INT64_MAX - reach && (known + reach) % unit < 2 * reach;
    return is_tagged ? integer((known + reach) / unit) : part;
  });
}

expr single_update::in_full(const expr& e) const {
  return written_out(e, *holder, place, [](const assign&) { return true; });
}

expr single_update::assigned_to(const variable* v) const {
  const block then = without_doubts(choice().then, *state);
  const auto found = std::ranges::find_if(then, [&](const stmt& s) { return s.as<assign>()->target == v; });
  if (found == then.end()) return nullptr;
  return written_out(found->as<assign>()->value, then, found, [](const assign&) { return true; });
}

expr single_update::value_of(const variable* v) const {
  const expr value = assigned_to(v);
  return value ? in_full(value) : nullptr;
}

trial::trial(const carried_state& from, const variable* v)
    : body(from.body), state{from.region, body, from.starts, from.carried, from.results, from.doubts} {
  for (const variable* each : from.carried) {
    sites = find_updates(body, v, state);
    if (sites.empty() || !assigns(sites[0].choice().then, each)) continue;
    flatten_comparisons(body, each, from);
    evaluate_eagerly(body, each, from);
    sink_test(body, each, from);
  }
  std::set<const variable*> derived;
  for (const single_update& site : find_updates(body, v, state)) derived.merge(gather_condition(site, state));
  for (bool removed = true; std::exchange(removed, false);) {
    std::set<const variable*> read(state.results.begin(), state.results.end());
    visit(body, [&](const expr& e) { read.insert(e->variable); });
    replace_statements(body, [&](stmt& s, block& out) {
      const auto* a = s.as<assign>();
      if (a && derived.contains(a->target) && !read.contains(a->target)) removed = true;
      else out.push_back(std::move(s));
    });
  }
  sites = find_updates(body, v, state);
}

std::vector<branch*> trial::choices() const {
  std::vector<branch*> all;
  all.reserve(sites.size());
  for (const single_update& site : sites) all.push_back(&site.choice());
  return all;
}

expr first_looked_up(trial& t, const single_update& update, const contest& rule, const variable* v) {
  const expr value = update.value_of(v);
  const auto is_changed = [&](const touch& each) {
    return each.writes && any_of(rule.best, [&](const expr& e) { return e->array == each.array; });
  };
  if (!value || std::ranges::any_of(touches_of(t.body), is_changed)) return nullptr;
  const definitions known(t.body, true);
  const auto in_full = [&](const expr& e) { return with_plain_offsets(known.expanded(e)); };
  const auto looked_up = [&](const expr& at) { return substitute(rule.best, v, at); };
  if (!same(with_plain_offsets(update.in_full(bare(rule.candidate))), with_plain_offsets(looked_up(value))) &&
      !same(in_full(bare(rule.candidate)), in_full(looked_up(value))))
    return nullptr;
  return before_loop(with_plain_offsets(looked_up(t.state.starts.at(v))), t.state.region);
}

} // namespace pcc::parallelise
