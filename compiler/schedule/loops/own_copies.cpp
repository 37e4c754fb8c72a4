#include "schedule/loops/own_copies.hpp"

#include "schedule/loops/inner_loops.hpp"

namespace pcc::schedule {

void copy_accumulators(const context& c, nest& n) {
  if (order_of(c, n) != ir::order::increasing || !n.body.back().as<ir::counted_loop>()) return;
  const block earlier(n.body.begin(), n.body.end() - 1);
  if (reduces(c, {{}, earlier}) || intersects(c.accumulators(), inputs_of(earlier))) return;

  block start, search{n.body.back()}, hand_over;
  variable_set copies;
  for (const ir::accumulator& a : c.kernel.accumulators) {
    variable* copy = *copies.insert(c.new_variable(a.value->name + "_own", a.value->type)).first;
    search = substitute(std::move(search), a.value, use(copy));
    walk(search, [&](stmt& s) {
      if (auto* update = s.as<ir::assign>(); update && update->target == a.value) update->target = copy;
    });
    start.push_back(set(copy, a.identity));
    hand_over.push_back(set(a.other, use(copy)));
  }
  if (as_spreadable(c, *search.front().as<ir::counted_loop>(), copies))
    n.body = sequence(earlier, start, search, hand_over, c.kernel.combine);
}

} // namespace pcc::schedule
