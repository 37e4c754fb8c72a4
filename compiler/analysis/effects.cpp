#include "analysis/effects.hpp"

namespace pcc::analysis {

using namespace ir;

variable_set assigned_in(const block& body) {
  variable_set all;
  walk(body, [&](const stmt& s) {
    for (variable* v : defined_by(s)) all.insert(v);
  });
  return all;
}

std::map<const variable*, int> count_assignments(const block& body) {
  std::map<const variable*, int> counts;
  walk(body, [&](const stmt& s) {
    for (const variable* v : defined_by(s)) ++counts[v];
  });
  return counts;
}

array_set written_in(const block& body) {
  array_set all;
  for (const touch& t : touches_of(body))
    if (t.writes) all.insert(t.array);
  return all;
}

array_set touched_in(const block& body) {
  array_set all;
  for (const touch& t : touches_of(body)) all.insert(t.array);
  return all;
}

bool mentions_any(const expr& e, const variable_set& variables) {
  return any_of(e, [&](const expr& part) { return part->variable && variables.contains(part->variable); });
}

bool reads_any(const expr& e, const array_set& arrays) {
  return any_of(e, [&](const expr& part) { return part->array && arrays.contains(part->array); });
}

bool uses_results_of(const block& part, const block& whole) {
  bool found = false;
  walk(whole, [&](const stmt& s) { found = found || (result_of(s) && mentions(part, result_of(s))); });
  return found;
}

std::size_t certain_operands(const expr& e) {
  return e->op == op::select || e->op == op::logical_and || e->op == op::logical_or ? 1 : e->operands.size();
}

expr guard_of_operand(const expr& e, std::size_t k, const expr& first) {
  if (k < certain_operands(e)) return boolean(true);
  return k == 2 || e->op == op::logical_or ? negation(first) : first;
}

void visit_certain(const expr& e, const std::function<void(const expr&)>& see) {
  for (std::size_t k = 0; k < certain_operands(e); ++k) visit_certain(e->operands[k], see);
  see(e);
}

void visit_certain(const stmt& s, const std::function<void(const expr&)>& see) {
  for (const expr* e : exprs_of(s)) visit_certain(*e, see);
}

} // namespace pcc::analysis
