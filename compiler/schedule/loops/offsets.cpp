#include "schedule/loops/offsets.hpp"

#include "analysis/definitions.hpp"
#include "ir/polynomial.hpp"

namespace pcc::schedule {

void spell_out_offsets(block& body) {
  const auto known = analysis::definitions::exact(body, [](const expr& e) {
    return is_integer(e->type) &&
           (e->operands.empty() ? e->op != op::call : e->op >= op::convert && e->op <= op::multiply);
  });
  for (array* a : touched_in(body))
    redirect(body, a, a, [&](const expr& offset) {
      const expr whole = known.expanded(offset);
      return whole == offset ? offset : ir::polynomial::of(whole).to_expr();
    });
}

} // namespace pcc::schedule
