#include "analysis/work.hpp"

namespace pcc::analysis {

using namespace ir;

expr work_of(const block& body, const work_model& model) {
  constexpr double guessed_trips = 32;
  double straight = model.per_block;
  expr in_loops;
  const auto add = [&](const expr& work) {
    if (work->op == op::constant) straight += work->real;
    else in_loops = in_loops ? in_loops + work : work;
  };
  for (const stmt& s : body) {
    straight += model.per_statement;
    for (const expr* e : exprs_of(s))
      visit(*e, [&](const expr& part) {
        if (is_math(part->callee)) straight += facts_of(part->callee).cost;
        else if (is_float(part->type) && !part->operands.empty()) ++straight;
        else if (part->op == op::load) straight += model.per_integer_load;
      });
    const auto* loop = s.as<counted_loop>();
    const expr count = loop ? model.trips(*loop) : nullptr;
    const expr guess = real(loop || s.as<endless_loop>() ? guessed_trips : 1, type::f64);
    for (const block* inner : blocks_of(s)) add(work_of(*inner, model) * (count ? convert(type::f64, count) : guess));
  }
  return in_loops ? in_loops + real(straight, type::f64) : real(straight, type::f64);
}

} // namespace pcc::analysis
