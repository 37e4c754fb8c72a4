#include "schedule/gpu/wide_iterations.hpp"

#include "ir/polynomial.hpp"
#include "schedule/gpu/accesses_together.hpp"
#include "schedule/loops/strides.hpp"

namespace pcc::schedule {
namespace {

constexpr int iterations_at_once = 4;

/// The loads that every iteration makes, each of element `start + iteration` of its array.
struct row_loads {
  expr start;
  std::set<expr, ir::expr_order> loads;
};

row_loads row_loads_of(const ir::counted_loop& loop) {
  const variable_set assigned = assigned_in(loop.body);
  const array_set written = written_in(loop.body);
  row_loads found;
  for (const stmt& s : loop.body)
    visit_certain(s, [&](const expr& e) {
      if (e->op != op::load || e->array->space != ir::space::global || e->unaligned || size_of(e->type) < 4 ||
          mentions_any(e, assigned) || reads_any(e, written) ||
          pace_of(e->operands[0], e->type, loop.index) != pace::unit)
        return;
      const auto start =
          ir::polynomial::of(ir::substitute(e->operands[0], loop.index, integer(0))).divided_by(size_of(e->type));
      if (start && !found.start) found.start = start->to_expr();
      if (start && same(start->to_expr(), found.start)) found.loads.insert(e);
    });
  return found;
}

} // namespace

std::optional<wide_iterations> in_wide_iterations(context& c, const ir::counted_loop& loop, const expr& count,
                                                  const expr& member, const expr& size) {
  const row_loads found = row_loads_of(loop);
  if (found.loads.empty()) return std::nullopt;
  variable *start = c.new_index("start"), *end = c.new_index("end"), *place = c.new_index("place"),
           *next = c.new_index("next");

  // Each round ends with the loads for the next, since a compiler would otherwise put some loads off until others have
  // arrived.
  wide_iterations result{.condition = at_least(context::target(intrinsic::target_narrow), 1)};
  const expr first_place = binary(op::bit_and, use(start), integer(-iterations_at_once)) + member * iterations_at_once;
  block fetch;
  std::vector<block> iterations(iterations_at_once, loop.body);
  for (const expr& load : found.loads) {
    result.condition = both(result.condition, is_aligned(c, load->array, integer(0), widest_access));
    const int run = widest_access / size_of(load->type);
    for (int first = 0; first < iterations_at_once; first += run) {
      const expr at = use(next) + first;
      ir::wide_load read{.source = load->array, .offset = at * size_of(load->type)};
      for (int k = first; k < first + run; ++k) {
        read.targets.push_back(c.new_variable(load->array->name + "_value", load->type));
        replace(iterations[k], load, use(read.targets.back()));
      }
      const expr reaches = first + run == iterations_at_once ? ir::boolean(true) : less(use(start), at + run);
      append(fetch, when(both(less(at, use(end)), reaches), {{std::move(read)}}));
    }
  }
  block each;
  for (int k = 0; k < iterations_at_once; ++k)
    append(each, when(both(less_equal(use(start), use(place) + k), less(use(place) + k, use(end))),
                      substitute(iterations[k], loop.index, use(place) + k - use(start))));
  append(each, sequence(set(next, use(place) + size * iterations_at_once), fetch));
  result.body =
      when(less(integer(0), count),
           sequence(set(start, found.start), set(end, use(start) + count), set(next, first_place), fetch,
                    range(place, use(next), use(end), size * iterations_at_once, each, loop_hint::keep_rolled)));
  return result;
}

} // namespace pcc::schedule
