#include "driver/passes.hpp"
#include "emit/launch/launcher.hpp"
#include "parallelise/inspect/keep_index_checks.hpp"
#include "parallelise/inspector_kernel.hpp"
#include "parallelise/lay_out_grid.hpp"
#include "parallelise/passes.hpp"
#include "parallelise/privatise/scratch.hpp"
#include "parallelise/reduce/histograms.hpp"
#include "simplify/passes.hpp"
#include <fmt/format.h>

namespace pcc::driver {
namespace {

using emit::compilation;

template <auto Pass, auto... Arguments> bool on_region(compilation& c) {
  if constexpr (std::is_void_v<decltype(Pass(c.region, Arguments...))>) return Pass(c.region, Arguments...), true;
  else return Pass(c.region, Arguments...);
}

template <auto Pass> bool on_loop(compilation& c) { return Pass(c.region, c.loop), true; }

bool privatise_scratch(compilation& c) {
  const auto [limits, explanation] = parallelise::privatise_scratch(c.region, c.region.loop());
  std::ranges::copy(limits, std::back_inserter(c.loop.dependences.limits));
  c.loop.explain(explanation);
  return !explanation.empty();
}

bool reduce_bins(compilation& c) {
  for (const std::string& name : parallelise::find_histograms(c.region, c.region.loop()))
    c.loop.explain({fmt::format("'{}' is a histogram, since iterations may update the same element", name)});
  return true;
}

bool arg_reduce_bins(compilation& c) {
  c.loop.winners = parallelise::find_bin_winners(c.region, c.region.loop());
  c.loop.explain(c.loop.winners.explanation);
  return !c.loop.winners.explanation.empty();
}

bool lay_out_grid(compilation& c) {
  c.loop.nest = parallelise::lay_out_grid(c.region, c.loop);
  return true;
}

bool outline_inspector(compilation& c) {
  c.loop.device_inspector = parallelise::make_inspector_kernel(c.region, c.loop);
  return c.loop.device_inspector.has_value();
}

bool schedule_kernels(compilation& c) {
  c.schedules = schedule::schedule_kernel(c.loop.kernel, c.target);
  if (c.loop.device_inspector)
    c.inspector_schedules = schedule::schedule_kernel(c.loop.device_inspector->kernel, c.target);
  return true;
}

bool emit_kernels(compilation& c) {
  if (c.region.only_checks_rows) return c.code.host = emit::generate_check(c.loop.kernel), false;
  c.code = emit::generate_kernel_code(c.schedules);
  if (!c.loop.device_inspector) return false;
  const emit::kernel_code more = emit::generate_kernel_code(c.inspector_schedules);
  c.code.host += fmt::format("namespace on_device {{\n{}}}\n", more.host);
  std::ranges::copy(more.device, std::back_inserter(c.code.device));
  return false;
}

bool emit_launcher(compilation& c) {
  c.launcher = emit::generate_launcher(c.region, c.loop, "kernel_id");
  return false;
}

constexpr std::array passes{
    pass{"split-objects", on_region<simplify::split_objects>},
    pass{"simplify-control", on_region<simplify::simplify_control>},
    pass{"propagate", on_region<simplify::propagate>},
    pass{"count-loops", on_region<simplify::count_loops>},
    pass{"unroll-short-loops", on_region<simplify::unroll_short_loops>},
    pass{"move-tables", on_region<simplify::move_tables>},
    pass{"check-counted", on_region<simplify::check_counted>},
    pass{"resolve-pointers", on_region<simplify::resolve_pointers>},
    pass{"check-printing", on_region<simplify::check_printing>},
    pass{"relax-atomics", on_region<simplify::relax_atomics>},
    pass{"remove-dead-code",
         [](compilation& c) {
           ir::region& r = c.region;
           return simplify::remove_dead_code(r.body, r.live_out(), {r.loop_label, r.index});
         }},
    pass{"inline-values", on_region<simplify::inline_values, false>},
    pass{"inline-loads", on_region<simplify::inline_values, true>},
    pass{"promote-uniform-loads", on_region<simplify::promote_uniform_loads, false>},
    pass{"promote-uniform-elements", on_region<simplify::promote_uniform_loads, true>},
    pass{"privatise-scratch", privatise_scratch},
    pass{"reduce-bins", reduce_bins},
    pass{"arg-reduce-bins", arg_reduce_bins},
    pass{"keep-index-checks", on_region<parallelise::keep_index_checks>},
    pass{"isolate-loop", on_loop<parallelise::isolate_loop>},
    pass{"reduce-scalars", on_loop<parallelise::reduce_scalars>},
    pass{"write-out-offsets", on_loop<parallelise::write_out_offsets>},
    pass{"find-independent-loops", on_loop<parallelise::find_independent_loops>},
    pass{"make-inspectors", on_loop<parallelise::make_inspectors>},
    pass{"outline-kernel", on_loop<parallelise::outline_kernel>},
    pass{"lay-out-grid", lay_out_grid},
    pass{"outline-inspector", outline_inspector},
    pass{"schedule-kernels", schedule_kernels},
    pass{"emit-kernels", emit_kernels},
    pass{"emit-launcher", emit_launcher},
};

} // namespace

std::span<const pass> all_passes() { return passes; }

} // namespace pcc::driver
