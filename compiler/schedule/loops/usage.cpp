#include "schedule/loops/usage.hpp"

#include <map>
#include <utility>

namespace pcc::schedule {
namespace {

/// The variables that are assigned on every path to a point. Empty if no path gets there.
using certain = std::optional<variable_set>;

certain meet(certain a, const certain& b) {
  if (!a || !b) return a ? a : b;
  std::erase_if(*a, [&](variable* v) { return !b->contains(v); });
  return a;
}

struct flow {
  variable_set inputs;
  std::map<int, certain> at_label;

  certain through(const block& body, certain state) {
    for (auto s = body.begin(); state && s != body.end(); ++s) state = through(*s, std::move(*state));
    return state;
  }

  certain through(const stmt& s, variable_set state) {
    for (const expr* e : exprs_of(s))
      visit(*e, [&](const expr& part) {
        if (part->variable && !state.contains(part->variable)) inputs.insert(part->variable);
      });
    if (const auto* a = s.as<ir::assign>()) state.insert(a->target);
    if (variable* result = result_of(s)) state.insert(result);
    if (const auto* read = s.as<ir::wide_load>()) state.insert(read->targets.begin(), read->targets.end());
    if (const auto* b = s.as<ir::branch>()) return meet(through(b->then, state), through(b->otherwise, state));
    if (const auto* loop = s.as<ir::counted_loop>()) {
      variable_set inside = state;
      inside.insert(loop->index);
      through(loop->body, std::move(inside));
    }
    if (const auto* inner = s.as<ir::scope>()) {
      const certain at_end = through(inner->body, std::move(state));
      return meet(std::exchange(at_label[inner->label], {}), at_end);
    }
    if (const auto* loop = s.as<ir::endless_loop>()) through(loop->body, state);
    else if (const auto* jump = s.as<ir::leave>()) at_label[jump->label] = meet(at_label[jump->label], state);
    else return state;
    return {};
  }
};

} // namespace

variable_set assigned_in(const block& body) {
  variable_set all;
  walk(body, [&](const stmt& s) {
    if (const auto* a = s.as<ir::assign>()) all.insert(a->target);
    if (variable* result = result_of(s)) all.insert(result);
    if (const auto* loop = s.as<ir::counted_loop>()) all.insert(loop->index);
    if (const auto* read = s.as<ir::wide_load>()) all.insert(read->targets.begin(), read->targets.end());
  });
  return all;
}

variable_set inputs_of(const block& body) {
  flow analysis;
  analysis.through(body, variable_set());
  return analysis.inputs;
}

variable_set always_assigned_in(const block& body) {
  return flow().through(body, variable_set()).value_or(variable_set());
}

array_set written_in(const block& body) {
  array_set all;
  for (const ir::touch& t : touches_of(body))
    if (t.writes) all.insert(t.array);
  return all;
}

array_set touched_in(const block& body) {
  array_set all;
  for (const ir::touch& t : touches_of(body)) all.insert(t.array);
  return all;
}

bool mentions_any(const expr& e, const variable_set& variables) {
  return any_of(e, [&](const expr& part) { return part->variable && variables.contains(part->variable); });
}

bool reads_any(const expr& e, const array_set& arrays) {
  return any_of(e, [&](const expr& part) { return part->array && arrays.contains(part->array); });
}

bool has_loop(const block& body) {
  bool found = false;
  walk(body, [&](const stmt& s) { found = found || s.as<ir::counted_loop>() || s.as<ir::endless_loop>(); });
  return found;
}

bool has_atomics(const block& body) { return std::ranges::any_of(touches_of(body), &ir::touch::atomic); }

bool calls_costly_functions(const block& body) {
  bool found = false;
  visit(body, [&](const expr& e) { found = found || facts_of(e->callee).cost >= 20; });
  return found;
}

int operations_in(const block& body) {
  int count = 0;
  visit(body, [&](const expr& e) {
    if (e->op == op::call) count += is_math(e->callee) ? std::min(facts_of(e->callee).cost, 10) : 10;
    else if (!e->operands.empty() && e->type != type::i64) ++count;
  });
  return count;
}

bool is_harmless(const block& body) {
  bool harmless = true;
  visit(body, [&](const expr& e) {
    const bool divides = (e->op == op::divide || e->op == op::remainder) && !is_float(e->type);
    harmless = harmless && e->op != op::load && !divides;
  });
  return harmless;
}

bool writes_thread_arrays(const block& body) {
  return std::ranges::any_of(written_in(body), [](const array* a) { return a->space == ir::space::thread; });
}

std::size_t certain_operands(const expr& e) {
  return e->op == op::select || e->op == op::logical_and || e->op == op::logical_or ? 1 : e->operands.size();
}

void visit_certain(const expr& e, const std::function<void(const expr&)>& see) {
  for (std::size_t k = 0; k < certain_operands(e); ++k) visit_certain(e->operands[k], see);
  see(e);
}

void visit_certain(const stmt& s, const std::function<void(const expr&)>& see) {
  for (const expr* e : exprs_of(s)) visit_certain(*e, see);
}

void replace(block& body, const expr& old, const expr& value) {
  rewrite(body, [&](const expr& e) { return same(e, old) ? value : e; });
}

} // namespace pcc::schedule
