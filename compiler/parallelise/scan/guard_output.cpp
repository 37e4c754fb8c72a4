#include "parallelise/scan/guard_output.hpp"

#include "parallelise/scan/prepass.hpp"
#include "parallelise/scan/scans.hpp"

#include <fmt/format.h>

namespace pcc::parallelise {

using namespace ir;

void guard_output(region& r, parallel_loop& out, const array* target, const placed_array& range) {
  // A scan must not come to depend on the guard, through a load of what was stored.
  const variable_set carried = carried_variables(r);
  if (auto forwarded = slice_without_stores(*r.symbols, r.loop().body, {carried.begin(), carried.end()})) {
    r.loop().body = std::move(forwarded->whole);
    out.apart.merge(forwarded->apart);
  }
  variable* overflows = r.symbols->new_variable("overflows", type::boolean);
  bind_to_slot(r, overflows, new_slot(out));
  replace_statements(r.loop().body, [&](stmt& s, block& kept) {
    const auto* write = s.as<store>();
    if (!write || write->target != target) return kept.push_back(std::move(s));
    const expr last = range.high - integer(size_of(write->value->type));
    const expr fits = both(less_equal(range.low, write->offset), less_equal(write->offset, last));
    kept.push_back({branch{fits, {s}, {{assign{overflows, boolean(true)}, s.where}}}, s.where});
  });
  out.faults.emplace_back(use(overflows), fmt::format("the output of this loop does not fit in '{}'", target->name));
}

} // namespace pcc::parallelise
