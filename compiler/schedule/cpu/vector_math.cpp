#include "schedule/cpu/vector_math.hpp"

#include <pcc/vector_math.h>

namespace pcc::schedule {
namespace {

bool is_vector_call(const context& c, const expr& e) {
#define PCC_NAME(name) #name,
  static const std::set<std::string_view> names{PCC_VECTOR_FUNCTIONS(PCC_NAME, PCC_NAME) "sqrt"};
#undef PCC_NAME
  return e->op == op::call && !c.kernel.strict_fp && names.contains(facts_of(e->callee).name);
}

/// Gives each call that is sure to be made a statement of its own, whose operands are variables.
block isolate_calls(const context& c, block run, variable_set& results) {
  block out;
  for (stmt& s : run) {
    for (;;) {
      expr found;
      visit_certain(s, [&](const expr& e) { found = !found && is_vector_call(c, e) ? e : found; });
      if (!found) break;
      std::vector<expr> operands;
      for (const expr& operand : found->operands) {
        variable* argument = c.new_variable("argument", operand->type);
        out.push_back({ir::assign{argument, operand}, s.where});
        operands.push_back(use(argument));
      }
      variable* result = *results.insert(c.new_variable(std::string(facts_of(found->callee).name), found->type)).first;
      out.push_back(set(result, with_operands(found, operands)));
      for (expr* e : exprs_of(s)) *e = rewrite(*e, [&](const expr& x) { return same(x, found) ? use(result) : x; });
    }
    out.push_back(std::move(s));
  }
  return out;
}

} // namespace

bool has_vector_math(const context& c, const block& body) {
  bool found = false;
  visit(body, [&](const expr& e) { found = found || is_vector_call(c, e); });
  return found;
}

lane_rules vector_math(const context& c, lanes& group) {
  const auto results = std::make_shared<variable_set>();
  const auto prepare = [&c, results](block run, const variable_set&) {
    return isolate_calls(c, std::move(run), *results);
  };
  const auto at_once = [&c, &group, results](const stmt& s) -> std::optional<block> {
    const auto* a = s.as<ir::assign>();
    if (!a || !results->contains(a->target)) return std::nullopt;
    const lane_axis& along = group.axes().back();
    std::vector<expr> arguments{along.count ? along.count : integer(along.capacity), address(group.keep(a->target))};
    for (const expr& operand : a->value->operands) arguments.push_back(address(group.keep(operand->variable)));
    const std::string name =
        "pcc_vector_" + std::string(facts_of(a->value->callee).name) + (a->value->type == type::f32 ? "f" : "");
    // The IR has no statement for a call.
    return block{set(c.new_variable("done", type::i32), ir::call_external(type::i32, name, arguments))};
  };
  return {prepare, at_once};
}

} // namespace pcc::schedule
