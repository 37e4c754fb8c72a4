#include "parallelise/passes.hpp"
#include "simplify/passes.hpp"
#include <algorithm>

namespace pcc::parallelise {

using namespace ir;

void isolate_loop(region& r, parallel_loop& out) {
  value_map& starts = out.start_values;
  block& afterwards = out.afterwards;
  const auto refuse = [&] {
    throw refusal({r.where, "a device cannot prepare this parallel loop"},
                  {{r.where, "compute its range, or its first value, in a statement before the loop"}})
        .of_devices();
  };
  auto s = r.body.begin();
  for (; s != r.body.end() && !(s->as<counted_loop>() && s->as<counted_loop>()->index == r.index); ++s) {
    const auto* a = s->as<assign>();
    if (!a) refuse();
    const expr value = with_values(a->value, starts);
    if (!r.is_invariant(value)) refuse();
    starts[a->target] = value;
  }
  if (s == r.body.end()) refuse();
  afterwards.assign(std::next(s), r.body.end());
  if (!touches_of(afterwards).empty()) refuse();
  r.body = {std::move(*s)};

  counted_loop& loop = r.loop();
  const auto changing = analysis::count_assignments(loop.body);
  const auto at_start = [&](const expr& e) { return e->variable ? with_values(e, starts) : e; };
  loop.count = rewrite(loop.count, at_start);
  rewrite(loop.body, [&](const expr& e) { return changing.contains(e->variable) ? e : at_start(e); });
  rewrite(afterwards, [&](const expr& e) {
    return changing.contains(e->variable) || assigns(afterwards, e->variable) ? e : at_start(e);
  });
  if (!r.is_invariant(loop.count)) throw simplify::explain_uncounted(r);
  if (r.counter_start && starts.contains(r.counter_start))
    out.kernel.counter = {r.counter, starts.at(r.counter_start), r.counter_step};
}

} // namespace pcc::parallelise
