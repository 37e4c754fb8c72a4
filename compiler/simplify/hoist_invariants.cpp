#include "simplify/passes.hpp"

namespace pcc::simplify {
namespace {

using namespace ir;

/// Sums and products of integers stay, since schedules read strides from them.
bool stays(const expr& e) {
  if (e->operands.empty()) return true;
  const bool polynomial = e->op == op::add || e->op == op::subtract || e->op == op::multiply || e->op == op::negate;
  const bool logical = e->op == op::logical_not || (e->op >= op::equal && e->op <= op::logical_or);
  return !is_float(e->type) && !is_float(e->operands[0]->type) && (polynomial || logical || e->op == op::convert);
}

std::string name_for(const expr& e) {
  std::string name = "constant";
  visit(e, [&](const expr& part) {
    if (part->variable) name = part->variable->name + (is_integer(e->type) && e->op == op::divide ? "_size" : "");
  });
  return name;
}

expr hoisted(region& r, const expr& e) {
  if (!stays(e) && r.is_invariant(e)) return use(r.on_host(e, name_for(e)));
  std::vector<expr> operands;
  for (const expr& operand : e->operands) operands.push_back(hoisted(r, operand));
  return operands == e->operands ? e : with_operands(e, std::move(operands));
}

} // namespace

void hoist_invariants(region& r, block& body) {
  walk(body, [&](stmt& s) {
    for (expr* e : exprs_of(s)) *e = hoisted(r, *e);
  });
}

} // namespace pcc::simplify
