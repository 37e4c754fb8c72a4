#include "parallelise/reduce/scalars.hpp"
#include "analysis/liveness.hpp"
#include "ir/updates.hpp"
#include "parallelise/reduce/arg_reduction.hpp"
#include "parallelise/reduce/complex_product.hpp"
#include "parallelise/reduce/normalise.hpp"
#include "parallelise/reduce/range_guards.hpp"
#include <algorithm>
#include <fmt/format.h>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

class scalar_reducer {
public:
  scalar_reducer(region& r, block& body, value_map starts, const std::set<const variable*>& results)
      : loop_{r, body, std::move(starts), scalar_reductions(*r.symbols)}, original_(body) {
    const auto exposed = read_before_written(body);
    for (variable* v : assigned_in(body)) {
      // One that has no value before the loop is read first only on a path that is never taken.
      if (exposed.contains(v) && loop_.starts.contains(v)) carried_.insert(v);
      if (carried_.contains(v) || results.contains(v)) loop_.outlive.insert(v);
    }
    for (variable* v : r.failure) carried_.erase(v);
  }

  scalar_reductions run() {
    separate_extremes();
    variable_set keys;
    for (variable* v : carried_)
      if (!found_.has(v) && !add_fold(v) && !add_complex_product(loop_, v)) keys.insert(v);
    std::erase_if(keys, [&](const variable* v) { return found_.has(v); });
    variable_set done;
    if (const variable* v = add_arg_reductions(loop_, keys, done)) throw not_a_reduction(v);
    const std::vector<variable*>& failure = loop_.region.failure;
    for (variable* v : loop_.outlive)
      if (!found_.has(v) && !done.contains(v) && std::ranges::count(failure, v) == 0) add_last_value(v);
    if (!failure.empty() && assigns(loop_.body, failure[0])) add_first_failure();
    // A directive allows any order.
    if (!loop_.region.has_directive) {
      for (variable* v : loop_.real_sums) guard_sum(loop_, v);
      for (const variable_set& parts : loop_.real_products) guard_product(loop_, parts);
    }
    for (stmt& s : found_.combine) s.where = loop_.region.where;
    return std::move(found_);
  }

private:
  refusal not_a_reduction(const variable* v) const {
    std::optional<location> read, write;
    walk(original_, [&](const stmt& s) {
      for (const expr* e : exprs_of(s))
        if (!read && mentions(*e, v)) read = s.where;
      if (const auto* a = s.as<assign>(); a && a->target == v && !write) write = s.where;
    });
    const location& loop = loop_.region.where;
    return {{read.value_or(loop),
             fmt::format("iterations of this parallel loop depend on each other through '{}'", v->name)},
            {{write.value_or(loop),
              fmt::format("an iteration writes '{}' here, and the next may read that value", v->name)},
             {loop,
              fmt::format("set '{}' at the start of each iteration, use it only as a sum, a product, a minimum or the "
                          "like, or remove [[parallel]]",
                          v->name)}}};
  }

  /// The one key, if `s` is a branch that keeps a minimum or a maximum in a variable.
  std::optional<selection> extremum_in(const stmt& s) const {
    const running_state state = running_state::of(carried_);
    const auto rule =
        s.as<branch>() ? match_selection(update_of(*s.as<branch>(), state, available_values()), state) : std::nullopt;
    const bool is_plain = rule && !rule->is_empty && !rule->on_nan && !rule->rounds && rule->keys.size() == 1;
    return is_plain && rule->keys[0].best->variable ? rule : std::nullopt;
  }

  /// `if (x < low) ... else if (x > high) ...` needs no `else` while `low <= high`, which then stays so.
  void separate_extremes() {
    replace_statements(loop_.body, [&](stmt& s, block& out) {
      auto* choice = out.emplace_back(std::move(s)).as<branch>();
      if (!choice || choice->otherwise.size() != 1) return;
      const auto first = extremum_in(out.back()), second = extremum_in(choice->otherwise[0]);
      if (!first || !second || !choice->otherwise[0].as<branch>()->otherwise.empty()) return;
      const selection::key &a = first->keys[0], &b = second->keys[0];
      if (a.least == b.least || (first->on_ties && second->on_ties) || !same(a.candidate, b.candidate)) return;
      append(out, std::exchange(choice->otherwise, {}));
      variable *low = (a.least ? a : b).best->variable, *high = (a.least ? b : a).best->variable;
      const auto start = [&](variable* v) { return convert(widened(v->type), loop_.start_of(v)); };
      found_.obstacles.emplace_back(negation(less_equal(start(low), start(high))),
                                    fmt::format("'{}' starts above '{}', so the 'else' between their updates makes the "
                                                "order of the iterations matter",
                                                low->name, high->name));
    });
  }

  bool add_fold(variable* v) {
    const running_state running = running_state::of(derived_from({v}, loop_.body));
    bool is_tested = false;
    visit(loop_.body, [&](const expr& e) { is_tested |= e->type == type::boolean && running.is_read_by(e); });
    block body = loop_.body;
    if (is_tested) normalise_updates(loop_.region, body, running, loop_.outlive, update_form::select);
    const auto how = match_fold(body, v, loop_.outlive);
    if (!how) return false;
    found_.add_fold(v, *how, loop_.start_of(v));
    if (is_float(v->type) && how->operation == op::add) loop_.real_sums.insert(v);
    if (how->is_real_product()) loop_.real_products.push_back({v});
    found_.explanation.push_back(fmt::format("'{}' is reduced as {}", v->name, how->name()));
    loop_.body = std::move(body);
    return true;
  }

  void add_last_value(variable* v) {
    std::set<expr, expr_order> values;
    walk(loop_.body, [&](const stmt& s) {
      if (const auto* a = s.as<assign>(); a && a->target == v) values.insert(a->value);
    });
    if (values.empty()) return;
    found_.explanation.push_back(fmt::format("'{}' keeps the last value that an iteration gives it", v->name));
    const expr start = loop_.start_of(v), &only = *values.begin();
    if (values.size() == 1 && !is_float(v->type) && loop_.region.is_invariant(only)) {
      found_.add(v, start, start);
      found_.combine.push_back({assign{v, select(equal(found_.other(use(v)), only), only, use(v))}});
      return;
    }
    variable* position = found_.names->new_variable(v->name + "_position", type::i64);
    replace_statements(loop_.body, [&](stmt& s, block& out) {
      if (const auto* a = s.as<assign>(); a && a->target == v)
        out.push_back({assign{position, use(loop_.region.position)}, s.where});
      out.push_back(std::move(s));
    });
    found_.add_selection({{v, start}, {position, integer(-1)}}, {.on_ties = true}, position);
  }

  void add_first_failure() {
    const std::vector<variable*>& failure = loop_.region.failure;
    value_map members;
    for (variable* v : failure) members[v] = integer(v == failure[1] ? INT64_MAX : 0);
    found_.add_selection(members, {}, failure[1]);
    found_.explanation.emplace_back("the host takes an error path for the first iteration that reaches one");
    if (loop_.region.may_throw) undo_if_caught();
  }

  /// The launch saves its arrays only if it finds a handler on the stack.
  void undo_if_caught() {
    region& r = loop_.region;
    const auto outlasts_throw = [&](const host_value& each) {
      return r.is_result(each) && (each.root < 0 || r.roots[each.root].may_alias);
    };
    const auto is_global = [](const array* a) { return a->space == space::global; };
    if (!r.is_caught && std::ranges::none_of(r.host, outlasts_throw) &&
        std::ranges::none_of(written_in(loop_.body), is_global))
      return;
    const expr handlers = use(r.on_host(call_external(type::i64, "may_be_caught"), "may_be_caught"));
    found_.faults.emplace_back(both(not_equal(use(r.failure[0]), integer(0)), not_equal(handlers, integer(0))),
                               "an iteration throws, and what the earlier ones have left can be seen afterwards");
  }

  reducing_loop loop_;
  scalar_reductions& found_ = loop_.found;
  const block original_;
  variable_set carried_; ///< an iteration may read what an earlier one wrote
};

} // namespace

scalar_reductions reduce_variables(region& r, block& body, const value_map& starts,
                                   const std::set<const variable*>& results) {
  return scalar_reducer(r, body, starts, results).run();
}

} // namespace pcc::parallelise
