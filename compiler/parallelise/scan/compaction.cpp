// A filter in place, `if (keep(x[i])) x[count++] = x[i]`. Its stores never get ahead of its loads, so these may as well
// read a copy that a prepass makes.
#include "analysis/available_values.hpp"
#include "parallelise/scan/fixed_steps.hpp"
#include "parallelise/scan/passes.hpp"
#include "parallelise/scan/prepass.hpp"

#include <fmt/format.h>

namespace pcc::parallelise {

using namespace analysis;
using namespace ir;

bool compact_in_place(region& r, parallel_loop& out, array* target, variable* counter) {
  counted_loop& loop = r.loop();
  std::set<expr, expr_order> loads;
  std::vector<touch> stores;
  for (const touch& t : touches_of(loop.body)) {
    if (t.array != target) continue;
    const auto may_see = [&](const touch& earlier) { return may_meet(earlier, t); };
    if (t.atomic || t.unaligned || (!t.writes && std::ranges::any_of(stores, may_see))) return false;
    if (t.writes) stores.push_back(t);
    else loads.insert(load(t.type, target, t.offset, r.where));
  }
  if (loads.empty() || !r.is_invariant(loop.count)) return false;

  array* copy = r.symbols->new_array(target->name + "_before", space::global);
  block body = loop.body;
  redirect_loads(body, target, copy, [](const expr& offset) { return offset; });
  const auto steps = find_fixed_steps(r, body, counter, target);
  if (!steps || steps->longest <= 0) return false;

  // Each iteration reads within one element, and those of the loop are as long as its longest step.
  const std::int64_t size = steps->longest;
  const auto start_of = [&](const expr& read) {
    return polynomial::of(read->operands[0] - use(r.index) * integer(size));
  };
  const polynomial anchor = start_of(*loads.begin());
  std::int64_t least = 0, most = 0;
  for (const expr& read : loads) {
    const auto shift = (start_of(read) - anchor).constant();
    if (!shift) return false;
    least = std::min(least, *shift), most = std::max(most, *shift + size_of(read->type));
  }
  bool is_always_read = false;
  for (const stmt& s : loop.body) visit_certain(s, [&](const expr& e) { is_always_read |= e->array == target; });
  const expr first = anchor.to_expr() + integer(least), origin = with_values(steps->origin, values_before_loop(r));
  if (most - least != size || !is_always_read || !r.is_invariant(first) || !r.is_invariant(origin)) return false;

  const auto in_copy = [&](const expr& offset) { return polynomial::of(offset - first).to_expr(); };
  const expr bytes = loop.count * integer(size);
  store_free_slice copying{.apart = {target}};
  for (const expr& read : loads) copying.code.push_back({store{copy, in_copy(read->operands[0]), read}, r.where});
  share_array(out.prepasses.emplace_back(new_prepass(r, out, copying, "copy")), copy, bytes);
  share_array(r, copy, bytes);
  redirect_loads(loop.body, target, copy, in_copy);
  out.placed[target] = {first, first + bytes};
  out.dependences.limits.push_back(
      {not_equal(origin, first), 0,
       fmt::format("it does not start to write '{}' where it starts to read it", target->name)});
  out.explain({fmt::format("'{}' is filtered in place, from a copy that a prepass makes", target->name)});
  return true;
}

} // namespace pcc::parallelise
