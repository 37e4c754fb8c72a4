#include "parallelise/reduce/running_state.hpp"
#include <utility>

namespace pcc::parallelise {

using namespace ir;

running_state running_state::of(variable_set variables) {
  return {[all = std::move(variables)](const expr& e) { return e->variable && all.contains(e->variable); }};
}

variable_set derived_from(variable_set sources, const block& body) {
  const auto is_derived = [&](const expr& e) { return e->variable && sources.contains(e->variable); };
  for (std::size_t before = 0; std::exchange(before, sources.size()) != sources.size();)
    walk(body, [&](const stmt& s) {
      if (const auto* a = s.as<assign>(); a && any_of(a->value, is_derived)) sources.insert(a->target);
    });
  return sources;
}

variable_set read_elsewhere(const block& part, const block& whole) {
  std::map<const variable*, int> reads;
  visit(whole, [&](const expr& e) { ++reads[e->variable]; });
  visit(part, [&](const expr& e) { --reads[e->variable]; });
  variable_set found = analysis::assigned_in(part);
  std::erase_if(found, [&](const variable* v) { return reads[v] <= 0; });
  return found;
}

expr with_values(const expr& e, const value_map& values) {
  return rewrite(e, [&](const expr& part) {
    return part->variable && values.contains(part->variable) ? values.at(part->variable) : part;
  });
}

expr bare(expr e) {
  for (; e->op == op::convert; e = e->operands[0]) {
    const type from = e->operands[0]->type, to = e->type;
    if (is_float(from) != is_float(to) || size_of(to) <= size_of(from) || (is_signed(from) && !is_signed(to))) break;
  }
  return e;
}

} // namespace pcc::parallelise
