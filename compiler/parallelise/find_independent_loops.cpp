#include "analysis/bounds.hpp"
#include "analysis/liveness.hpp"
#include "parallelise/lay_out_grid.hpp"
#include "parallelise/passes.hpp"
#include <algorithm>

namespace pcc::parallelise {
namespace {

using namespace ir;

constexpr std::size_t most_collapsed_loops = 4;

/// Whether it has an update such as `sums[i] += ...` of one element in all its iterations. Behind a guard the analysis
/// may leave that to the launch, which would find the dependence and take a plain schedule.
bool accumulates_in_memory(const counted_loop& loop) {
  analysis::variable_set moving = analysis::assigned_in(loop.body);
  moving.insert(loop.index);
  bool found = false;
  walk(loop.body, [&](const stmt& s) {
    const auto* w = s.as<store>();
    found = found || (w && !reads_memory(w->offset) && !analysis::mentions_any(w->offset, moving) &&
                      any_of(w->value, [&](const expr& e) {
                        return e->op == op::load && e->array == w->target && same(e->operands[0], w->offset);
                      }));
  });
  return found;
}

/// The perfectly nested loops whose iterations share no private state, with their greatest counts.
analysis::domain find_nest(region& r, const std::vector<accumulator>& accumulators) {
  counted_loop* loop = &r.loop();
  analysis::domain nest{{{loop->index, loop->count}}};
  analysis::bounds known(analysis::invariance_in(r));
  while (nest.loops.size() < most_collapsed_loops && loop->body.size() == 1 && loop->body[0].as<counted_loop>()) {
    known.add_loop(loop->index, loop->count);
    const int site = loop->body[0].where.site;
    loop = loop->body[0].as<counted_loop>();
    // A loop whose count is data is in no access's domain, so nothing shows that its iterations are independent.
    const expr bound = known.greatest(loop->count);
    const auto is_shared = [&](const variable* v) {
      return assigns(loop->body, v) && std::ranges::count(accumulators, v, &accumulator::value) == 0;
    };
    const auto is_outer_object = [&](const touch& t) {
      return t.array->space == space::thread && t.array->site <= site;
    };
    if (!bound || accumulates_in_memory(*loop) ||
        std::ranges::any_of(analysis::read_before_written(loop->body), is_shared) ||
        std::ranges::any_of(touches_of(loop->body), is_outer_object))
      break;
    nest.loops.push_back({loop->index, bound});
  }
  return nest;
}

} // namespace

void find_independent_loops(region& r, parallel_loop& out) {
  const auto earlier_limits = std::move(out.dependences.limits);
  out.dependences = {};
  analysis::accesses found = analysis::find_accesses(r, r.loop());
  out.accesses.list = std::move(found.list);
  for (const analysis::assumption& each : found.assumptions)
    if (std::ranges::count(out.accesses.assumptions, each) == 0) out.accesses.assumptions.push_back(each);
  if (r.launch) {
    // That work-items do not race is the program's word.
    out.dependences.collapsed_loops = out.nest.loops.size();
    if (!r.only_checks_rows) out.plain_updates = find_plain_updates(r, out.accesses.list);
  } else if (!r.only_checks_rows) {
    out.nest = find_nest(r, out.kernel.accumulators);
    if (!out.kernel.scan.empty()) out.nest.loops.resize(1);
    // A prepass shows that iterations do not meet in what a scan places.
    std::vector<analysis::access> undecided = out.accesses.list;
    for (analysis::access& a : undecided) a.writes &= !out.placed.contains(a.array);
    out.dependences = analysis::find_dependences(r, r.loop(), undecided, out.nest.loops.size());
  }
  out.arg_reduction.spare_dependence_tests(out.dependences, out.accesses.list);
  out.dependences.limits.insert(out.dependences.limits.end(), earlier_limits.begin(), earlier_limits.end());
  out.kernel.collapsed_loops = static_cast<int>(out.dependences.collapsed_loops);
  out.explain(out.dependences.explanation);
}

} // namespace pcc::parallelise
