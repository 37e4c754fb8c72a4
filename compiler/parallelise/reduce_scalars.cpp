#include "analysis/liveness.hpp"
#include "parallelise/passes.hpp"
#include "parallelise/reduce/speculation.hpp"
#include "parallelise/scan/scans.hpp"

namespace pcc::parallelise {

using namespace ir;

void reduce_scalars(region& r, parallel_loop& out) {
  const auto& starts = out.start_values;
  const auto live_out = analysis::find_liveness(out.afterwards, r.live_out()).at_start;
  scalar_reductions reduced = reduce_or_scan(r, out, live_out);
  out.afterwards.insert(out.afterwards.begin(), reduced.finish.begin(), reduced.finish.end());
  out.faults.insert(out.faults.end(), reduced.faults.begin(), reduced.faults.end());
  out.needs_undo = reduced.needs_undo || !r.tracked.empty();
  for (const host_value& uniform : r.host)
    if (live_out.contains(uniform.current) && !assigns(r.body, uniform.current)) {
      // It has no start if the loop was sure to set it, before it was cut down to its checks.
      const expr start = starts.contains(uniform.current) ? starts.at(uniform.current) : use(uniform.target);
      out.afterwards.insert(out.afterwards.begin(), {assign{uniform.current, start}});
    }
  out.kernel.accumulators = std::move(reduced.state);
  out.kernel.combine = std::move(reduced.combine);
  out.kernel.order = reduced.order;
  out.starts = std::move(reduced.starts);
  for (const auto& [condition, reason] : reduced.obstacles) out.dependences.limits.push_back({condition, 0, reason});
  if (const expr is_unbounded = bound_look_ups(r, r.loop().body); constant_of(is_unbounded) != 0)
    out.dependences.limits.push_back(
        {is_unbounded, 0,
         "each thread would make look-ups that the serial loop skips, through a pointer whose bounds are not known; "
         "pass a std::span, or mark the loop [[parallel(\"independent\")]] if they are safe in every iteration"});
  out.explain(reduced.explanation);
}

} // namespace pcc::parallelise
