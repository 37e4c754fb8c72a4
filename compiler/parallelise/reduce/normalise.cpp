#include "parallelise/reduce/normalise.hpp"
#include "analysis/liveness.hpp"
#include "simplify/passes.hpp"
#include <algorithm>
#include <utility>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

class normaliser {
public:
  normaliser(const region& r, const block& body, const running_state& state, const variable_set& outlive,
             update_form form)
      : original_(body), state_(state), outlive_(outlive), form_(form), speculation_(r, body) {
    visit(body, [&](const expr& e) { has_bins |= e->op == op::load && state.is_place(e); });
  }

  void run(block& body, available_values known) {
    for (stmt& s : std::exchange(body, {})) {
      variable_set needed = s.as<branch>() ? needed_after(s) : variable_set();
      for (expr* e : exprs_of(s)) *e = with_harmless_guards(known.expanded(*e));
      for (block* inner : blocks_of(s)) run(*inner, known.inside(s));
      const std::size_t first = body.size();
      if (s.as<branch>()) sink_test(s, needed, body);
      if (s.as<branch>()) if_convert(s, needed, known, body);
      if (s.as<assign>() && form_ == update_form::branch) make_branch(s);
      body.push_back(std::move(s));
      for (std::size_t k = first; k < body.size(); ++k) known.step(body[k]);
    }
  }

  /// A fold follows its value through variables, but needs to see each test whole.
  bool is_worth_substituting(const expr& value) const {
    return state_.is_read_by(value) && (form_ == update_form::branch || value->type == type::boolean);
  }

  bool has_bins = false; ///< a launch then makes sure that no arrays overlap
  bool hoists_traps = false;

private:
  /// The variables that `s` assigns and that may be read outside one run of it.
  variable_set needed_after(const stmt& s) const {
    const block whole{s};
    const variable_set elsewhere = read_elsewhere(whole, original_);
    const std::set<const variable*> inputs = read_before_written(whole);
    variable_set needed = assigned_in(whole);
    std::erase_if(needed,
                  [&](variable* v) { return !elsewhere.contains(v) && !outlive_.contains(v) && !inputs.contains(v); });
    return needed;
  }

  /// For `x > best && guard` and `found || test`.
  expr with_harmless_guards(const expr& whole) const {
    return rewrite(whole, [&](const expr& e) {
      const auto& x = e->operands;
      const bool is_lazy = (e->op == op::logical_and || e->op == op::logical_or) && state_.is_read_by(x[0]);
      return is_lazy && !state_.is_read_by(x[1]) ? binary(e->op, x[0], speculation_.harmless(x[1], x[0])) : e;
    });
  }

  bool has_effect(const block& part, const stmt& outer, const variable_set& needed) const {
    bool found = escapes(part);
    walk(part, [&](const stmt& s) {
      if (const auto* a = s.as<assign>()) found |= needed.contains(a->target);
      else if (const auto* write = s.as<store>())
        found |= write->target->space != space::thread || write->target->site <= outer.where.site;
      else found |= changes_memory(s) || result_of(s);
    });
    return found;
  }

  void hoist(block part, block& out) {
    visit(part, [&](const expr& e) { hoists_traps |= speculation_.may_trap(e); });
    speculation_.make_harmless(part);
    append(out, std::move(part));
  }

  /// `if (a) { ...; if (b) update }` becomes `...; if (a && b) update`.
  void sink_test(stmt& s, const variable_set& needed, block& out) {
    branch& outer = *s.as<branch>();
    if (!state_.is_read_by(outer.condition)) return;
    if (!has_effect(outer.then, s, needed) && has_effect(outer.otherwise, s, needed))
      outer = {negation(outer.condition), std::move(outer.otherwise), std::move(outer.then)};
    while (outer.otherwise.empty() && !outer.then.empty() && outer.then.back().as<branch>()) {
      branch inner = *outer.then.back().as<branch>();
      const block prefix(outer.then.begin(), std::prev(outer.then.end()));
      if (!inner.otherwise.empty() || has_effect(prefix, s, needed)) return;
      hoist(prefix, out);
      outer = {with_harmless_guards(both(outer.condition, inner.condition)), std::move(inner.then)};
    }
  }

  /// A branch that only works out one value becomes a select. The assignments at the end of each side go into that.
  void if_convert(stmt& s, const variable_set& needed, const available_values& known, block& out) {
    const branch& choice = *s.as<branch>();
    variable* target = needed.size() == 1 ? *needed.begin() : nullptr;
    if (!target || (outlive_.contains(target) && (form_ == update_form::branch || !state_.is_place(use(target)))))
      return;
    block prefix;
    std::vector<expr> values;
    for (const block* side : {&choice.then, &choice.otherwise}) {
      auto tail = side->end();
      while (tail != side->begin() && std::prev(tail)->as<assign>()) --tail;
      const block head(side->begin(), tail);
      // Both heads will run, so neither may change what the other side reads.
      if (has_effect(head, s, needed) || (!head.empty() && !prefix.empty())) return;
      append(prefix, head);
      value_map assigned{{target, known.expanded(use(target))}};
      for (; tail != side->end(); ++tail) {
        const expr value = with_values(tail->as<assign>()->value, assigned);
        if (node_count(value) > largest_value) return;
        assigned[tail->as<assign>()->target] = value;
      }
      values.push_back(assigned[target]);
    }
    const expr merged = with_harmless_guards(select(choice.condition, values[0], values[1]));
    if (!state_.is_read_by(choice.condition) &&
        (outlive_.contains(target) || !prefix.empty() || !is_worth_substituting(merged)))
      return;
    hoist(std::move(prefix), out);
    s.kind = assign{target, merged};
  }

  /// `v = test ? x : v` becomes a branch.
  void make_branch(stmt& s) const {
    const auto [target, value] = *s.as<assign>();
    const auto& x = value->operands;
    if (!state_.is_place(use(target)) || value->op != op::select || !state_.is_read_by(x[0])) return;
    if (x[2]->variable == target) s.kind = branch{x[0], {{assign{target, x[1]}, s.where}}};
    else if (x[1]->variable == target) s.kind = branch{negation(x[0]), {{assign{target, x[2]}, s.where}}};
  }

  static constexpr int largest_value = 400;
  const block original_;
  const running_state& state_;
  const variable_set& outlive_;
  update_form form_;
  speculation speculation_;
};

} // namespace

bool normalise_updates(const region& r, block& body, const running_state& state, const variable_set& outlive,
                       update_form form) {
  normaliser pass(r, body, state, outlive, form);
  const auto is_wanted = [&](const expr& place, const expr& value) {
    if (state.is_place(place) || (place->variable && outlive.contains(place->variable))) return false;
    if (!place->variable) return pass.has_bins && place->array->space == space::global;
    return value->op == op::constant || pass.is_worth_substituting(value);
  };
  pass.run(body, available_values(is_wanted, [&](const array*) { return pass.has_bins; }));
  std::set<const variable*> needed = read_before_written(body);
  needed.insert(outlive.begin(), outlive.end());
  simplify::remove_dead_code(body, needed);
  return pass.hoists_traps;
}

} // namespace pcc::parallelise
