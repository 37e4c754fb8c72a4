#include "parallelise/reduce/arg_reduction.hpp"
#include "ir/polynomial.hpp"
#include "ir/updates.hpp"
#include "parallelise/reduce/normalise.hpp"
#include "simplify/passes.hpp"
#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

/// Only the serial loop can tell whether it would reach an error path in the update of a key, so that sets a fault.
variable_set doubt_error_paths(reducing_loop& loop, const variable_set& keys) {
  const std::vector<variable*>& failure = loop.region.failure;
  const running_state derived = running_state::of(derived_from(keys, loop.body));
  variable_set doubts;
  walk(loop.body, [&](stmt& update) {
    if (failure.empty() || !update.as<branch>() || !derived.is_read_by(update.as<branch>()->condition)) return;
    for (block* side : blocks_of(update)) {
      if (std::ranges::none_of(keys, [&](const variable* v) { return assigns(*side, v); })) continue;
      walk(*side, [&](stmt& s) {
        if (!s.as<branch>() || !mentions(s.as<branch>()->condition, failure[0])) return;
        variable* doubt = *doubts.insert(loop.found.add_flag("failed")).first;
        loop.found.faults.emplace_back(
            use(doubt),
            fmt::format("a test on line {} fails for a candidate that the search on line {} may or may not take; "
                        "make that test for every candidate, or for the selected one after the loop",
                        s.where.line, update.where.line));
        s.kind = assign{doubt, boolean(true)};
      });
    }
  });
  return doubts;
}

class arg_reduction {
public:
  arg_reduction(reducing_loop& loop, const selected_variables& selected, std::string name)
      : loop_(loop), sites_(selected.sites), rule_(sites_[0].rule), name_(std::move(name)),
        where_(sites_[0].place->where) {
    for (variable* v : selected.members) members_[v] = loop.start_of(v);
  }

  bool add(bool hoists_traps) {
    const bool is_by_state = rule_.is_empty && region_.is_invariant(with_values(rule_.is_empty, members_));
    if (rule_.is_empty && (rule_.on_nan || !(is_by_state || (!rule_.keys.empty() && is_first_iteration()))))
      return false;
    explain();
    if (!keep_keys()) return false;
    if (rule_.keys.empty()) refuse_traps(hoists_traps);
    const block look_ups = defer_look_ups();
    for (const auto& site : sites_)
      speculation_.make_harmless(site.choice().then, both(site.rule.guard, site.rule.test));
    if (rule_.is_empty && !rule_.keys.empty()) add_first_and_best(is_by_state);
    else add_in_place();
    append(found_.finish, look_ups);
    return true;
  }

private:
  stmt set(variable* v, const expr& value) const { return {assign{v, value}, where_}; }
  variable* new_variable(const std::string& name, type t) const { return found_.names->new_variable(name, t); }

  /// As in `i == 0 || x[i] < best`.
  bool is_first_iteration() const {
    const expr test = sites_[0].effect.spelled(rule_.is_empty);
    bool repeats = sites_.size() > 1;
    walk(loop_.body, [&](const stmt& s) {
      if (s.as<counted_loop>() || s.as<endless_loop>()) repeats |= assigns(*blocks_of(s)[0], members_.begin()->first);
    });
    if (repeats || test->op != op::equal || !is_integer(test->operands[0]->type)) return false;
    const polynomial apart = polynomial::of(test->operands[0]) - polynomial::of(test->operands[1]);
    return apart.terms().size() == 1 &&
           apart.stride_of(region_.index).value_or(polynomial()).constant().value_or(0) != 0;
  }

  /// `e` as the host reads it before the loop, or null if the loop may see another value.
  expr before_loop(const expr& e) {
    const array_set written = written_in(loop_.body);
    const expr value = rewrite(available_values().expanded(with_values(e, members_)), [&](const expr& part) {
      const auto global = std::ranges::find(region_.globals, part->array, &region::global::array);
      if (part->op != op::load || global == region_.globals.end() || !global->address ||
          !region_.is_invariant(part->operands[0]) || written.contains(part->array))
        return part;
      region_.host.push_back({.kind = host_value::kind::loaded,
                              .target = new_variable(part->array->name, part->type),
                              .value = use(global->address) + part->operands[0],
                              .guarded = true,
                              .before_loop = true,
                              .where = part->where});
      return use(region_.host.back().target);
    });
    return region_.is_invariant(value) ? value : nullptr;
  }

  /// A key that is looked up, such as `x[best]`, becomes a member of its own. False if it depends on the iteration.
  bool keep_keys() {
    for (std::size_t k = 0; k < rule_.keys.size(); ++k) {
      const expr best = rule_.keys[k].best;
      if (best->variable) continue;
      const expr start = before_loop(best);
      if (!start) return false;
      variable* kept = new_variable(name_ + "_value", best->type);
      members_[kept] = start;
      rule_.keys[k].best = use(kept);
      for (const auto& site : sites_) {
        auto& [condition, then, otherwise] = site.choice();
        condition = rewrite(condition, [&](const expr& e) { return same(e, best) ? use(kept) : e; });
        then.insert(then.begin(), set(kept, site.rule.keys[k].candidate));
      }
    }
    return true;
  }

  /// Each copy searches on its own, so it evaluates what the serial loop skips after its first hit.
  void refuse_traps(bool hoists_traps) const {
    for (const auto& site : sites_)
      if (hoists_traps || speculation_.may_trap(site.rule.late_guard))
        throw refusal(
            {site.place->where,
             "the test of this search divides by data or indexes with data, which may not be safe after the first hit"},
            {{region_.where,
              fmt::format(
                  "if it is safe in every iteration, write it before the test of '{}'; otherwise remove [[parallel]]",
                  name_)}})
            .of_devices();
  }

  /// With a bare pointer, `label = names[index[i]]` becomes a copy of `i`. Returns the host's look-ups for the result.
  block defer_look_ups() {
    // Any element that the loop stores to may be the memory that the host reads afterwards.
    const auto is_store = [](const touch& t) { return t.writes && t.array->space == space::global; };
    const auto is_element = [](const host_value& uniform) { return uniform.current && uniform.root < 0; };
    if (std::ranges::any_of(touches_of(loop_.body), is_store) || std::ranges::any_of(region_.host, is_element))
      return {};
    variable* selected_site = new_variable("selected_site", type::i32);
    block for_host;
    for (int number = 0; const auto& site : sites_) {
      const expr is_selected = equal(use(selected_site), integer(++number, type::i32));
      block copies;
      const auto copy_of = [&](const expr& e) {
        if (!e->variable || region_.is_invariant(e)) return e;
        variable* copy = new_variable("selected_" + e->variable->name, e->type);
        members_[copy] = zero(e->type);
        copies.push_back(set(copy, e));
        return use(copy);
      };
      block& then = site.choice().then;
      for (const stmt& s : only_assigns(then) ? then : block()) {
        variable* v = s.as<assign>()->target;
        const expr value = members_.contains(v) && !mentions(loop_.body, v) ? site.effect.after(use(v)) : nullptr;
        const auto is_private = [](const expr& e) { return e->array && e->array->space != space::global; };
        if (!value || !speculation_.has_unbounded_look_up(value) || any_of(value, is_private)) continue;
        for_host.push_back({branch{is_selected, {set(v, rewrite(value, copy_of))}}, where_});
        copies.push_back(set(v, zero(v->type)));
      }
      append(then, copies);
    }
    if (for_host.empty()) return {};
    members_[selected_site] = zero(type::i32);
    std::set<const variable*> kept;
    for (const auto& member : members_) kept.insert(member.first);
    for (int number = 0; const auto& site : sites_) {
      site.choice().then.push_back(set(selected_site, integer(++number, type::i32)));
      if (only_assigns(site.choice().then)) simplify::remove_dead_code(site.choice().then, kept);
    }
    return for_host;
  }

  static expr unset_position(const selection& rule) { return integer(rule.on_ties || rule.is_empty ? -1 : INT64_MAX); }

  void add_in_place() {
    variable* position = new_variable(name_ + "_position", type::i64);
    members_[position] = unset_position(rule_);
    block more{set(position, use(region_.position))};
    variable* saw_nan = rule_.on_nan ? found_.add_flag("saw_nan") : nullptr;
    if (saw_nan) {
      const expr& key = rule_.keys[0].best;
      more.push_back(set(
          saw_nan, either(use(saw_nan), call(type::boolean, intrinsic::isnan, {convert(widened(key->type), key)}))));
      rule_.test = use(saw_nan);
    }
    for (const auto& site : sites_) append(site.choice().then, more);
    found_.add_selection(members_, rule_, position);
  }

  /// A candidate that each copy keeps.
  struct record {
    value_map copies; ///< of the members
    expr is_set;
    block keep, restore;
  };

  record make_record(const std::string& name, selection rule) {
    variable* position = new_variable(name + "_position", type::i64);
    value_map starts{{position, unset_position(rule)}};
    record made{.is_set = not_equal(use(position), starts[position]), .keep = {set(position, use(region_.position))}};
    for (const auto& [v, start] : members_) {
      variable* copy = new_variable(name + '_' + v->name, v->type);
      starts[copy] = zero(v->type);
      made.copies[v] = use(copy);
      made.keep.push_back(set(copy, use(v)));
      made.restore.push_back(set(v, use(copy)));
    }
    for (selection::key& k : rule.keys) {
      k.best = with_values(k.best, made.copies);
      starts[k.best->variable] = neutral(k.least ? op::minimum : op::maximum, k.best->type);
    }
    found_.add_selection(starts, rule, position);
    return made;
  }

  /// In a search that starts empty, a NaN wins if it comes first and at no other time. So copies keep both their first
  /// candidate and their best, and the host puts those two through the update.
  void add_first_and_best(bool is_by_state) {
    const selection by_keys{.keys = rule_.keys, .on_ties = rule_.on_ties};
    const record first = make_record("first", {}), best = make_record("best", by_keys);
    const expr on_ties = boolean(rule_.on_ties);
    variable *is_first = new_variable("is_first", type::boolean), *is_best = new_variable("is_best", type::boolean);
    for (const auto& site : sites_) {
      selection against_copy = site.rule;
      for (std::size_t k = 0; k < rule_.keys.size(); ++k)
        against_copy.keys[k].best = with_values(rule_.keys[k].best, best.copies);
      block take = std::move(site.choice().then);
      append(take, {{branch{use(is_first), first.keep}, where_}, {branch{use(is_best), best.keep}, where_}});
      if (is_by_state) watch_for_emptying(site.effect.after(rule_.is_empty), take);
      site.choice() = {both(site.rule.guard, site.rule.late_guard),
                       {set(is_first, both(negation(first.is_set), is_by_state ? boolean(true) : rule_.is_empty)),
                        set(is_best, against_copy.is_better(on_ties)),
                        {branch{either(use(is_first), use(is_best)), std::move(take)}, where_}}};
    }
    selection against_start = by_keys;
    for (selection::key& k : against_start.keys) k.candidate = with_values(k.best, best.copies);
    for (const auto& [v, start] : members_) found_.finish.push_back(set(v, start));
    found_.finish.push_back(
        {branch{both(first.is_set, is_by_state ? rule_.is_empty : boolean(true)), first.restore}, where_});
    found_.finish.push_back({branch{both(best.is_set, against_start.is_better(on_ties)), best.restore}, where_});
  }

  /// A candidate that leaves the search empty would make it start again.
  void watch_for_emptying(const expr& stays_empty, block& take) {
    if (stays_empty && constant_of(stays_empty) == 0) return;
    variable* emptied = found_.add_flag("emptied");
    found_.faults.emplace_back(
        use(emptied),
        fmt::format("the search on line {} took a candidate that looks like none, so its iterations depend on "
                    "each other; mark the empty search with a bool, or remove [[parallel]]",
                    where_.line));
    take.push_back(set(emptied, either(use(emptied), rule_.is_empty)));
  }

  void explain() {
    if (rule_.keys.empty())
      return found_.explanation.push_back(fmt::format("'{}' keeps the first hit of a search", name_));
    const variable* key = rule_.keys[0].best->variable;
    std::vector<std::string> followers;
    for (const auto& [v, start] : members_)
      if (key && v != key) followers.push_back(fmt::format("'{}'", v->name));
    const std::string_view kind = rule_.keys[0].least ? "min" : "max";
    found_.explanation.push_back(fmt::format("'{}' is reduced as {} {}imum{}{}{}", key ? key->name : name_,
                                             key ? "a" : "the position of a", kind,
                                             rule_.is_empty ? " that starts with the first candidate" : "",
                                             followers.empty() ? "" : ", along with ", fmt::join(followers, " and ")));
    if (rule_.on_nan)
      found_.explanation.push_back(
          fmt::format("a NaN would replace '{}', so the order matters; std::f{} is faster", name_, kind));
  }

  reducing_loop& loop_;
  region& region_ = loop_.region;
  scalar_reductions& found_ = loop_.found;
  const std::vector<selected_variables::site>& sites_;
  selection rule_;
  std::string name_;
  location where_;
  value_map members_; ///< with their starts
  speculation speculation_{region_, loop_.body};
};

} // namespace

const variable* add_arg_reductions(reducing_loop& loop, const variable_set& keys, variable_set& done) {
  if (keys.empty()) return nullptr;
  const variable_set doubts = doubt_error_paths(loop, keys);
  loop.outlive.insert(doubts.begin(), doubts.end());
  const bool hoists_traps =
      normalise_updates(loop.region, loop.body, running_state::of(keys), loop.outlive, update_form::branch);
  for (variable* key : keys) {
    if (done.contains(key)) continue;
    const auto selected = find_selection(loop.body, key, loop.outlive, doubts);
    if (!selected || !arg_reduction(loop, *selected, key->name).add(hoists_traps)) return key;
    done.insert(selected->members.begin(), selected->members.end());
  }
  return nullptr;
}

} // namespace pcc::parallelise
