#include "driver/passes.hpp"
#include "analysis/size_limit.hpp"
#include "emit/launch/launcher.hpp"
#include "parallelise/inspect/keep_index_checks.hpp"
#include "parallelise/inspector_kernel.hpp"
#include "parallelise/lay_out_grid.hpp"
#include "parallelise/passes.hpp"
#include "parallelise/privatise/scratch.hpp"
#include "parallelise/reduce/histograms.hpp"
#include "parallelise/scan/passes.hpp"
#include "parallelise/speculate/aborts.hpp"
#include "parallelise/speculate/fetch_on_demand.hpp"
#include "parallelise/speculate/variable_arrays.hpp"
#include "simplify/passes.hpp"
#include <fmt/format.h>

namespace pcc::driver {
namespace {

using emit::compilation;
using ir::stage;

template <auto Pass, auto... Arguments> bool on_region(compilation& c) {
  if constexpr (std::is_void_v<decltype(Pass(c.region, Arguments...))>) return Pass(c.region, Arguments...), true;
  else return Pass(c.region, Arguments...);
}

template <auto Pass> bool on_loop(compilation& c) {
  if constexpr (std::is_void_v<decltype(Pass(c.region, c.loop))>) return Pass(c.region, c.loop), true;
  else return Pass(c.region, c.loop);
}

bool remove_dead_code(compilation& c) {
  ir::region& r = c.region;
  return simplify::remove_dead_code(r.body, r.live_out(), {r.loop_label, r.index});
}

template <bool Last> bool promote_uniforms(compilation& c) {
  return simplify::promote_uniform_loads(
      c.region, Last, std::ranges::any_of(c.loop.dependences.limits, &analysis::dependences::limit::voids_kernel));
}

bool hoist_aborts(compilation& c) { return parallelise::hoist_aborts(c.region, c.loop.dependences); }

bool fetch_on_demand(compilation& c) {
  if (!parallelise::fetch_on_demand(c.region)) return false;
  c.loop.explain({"what it reads through the pointers that it loads is fetched when an iteration first misses it"});
  return true;
}

bool check_size(compilation& c) {
  analysis::check_size(c.region, c.region.loop());
  return false;
}

bool privatise_scratch(compilation& c) {
  const auto [limits, explanation, arrays] = parallelise::privatise_scratch(c.region, c.region.loop());
  c.loop.scratch = arrays;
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
  c.loop.arg_reduction = parallelise::arg_reduce_bins(c.region, c.region.loop());
  c.loop.explain(c.loop.arg_reduction.explanation);
  return !c.loop.arg_reduction.explanation.empty();
}

bool lay_out_grid(compilation& c) {
  if (!c.region.launch) return false;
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
  if (c.loop.dependence_test) c.test_schedules = schedule::schedule_kernel(c.loop.dependence_test->kernel, c.target);
  return true;
}

bool emit_kernels(compilation& c) {
  if (c.region.only_checks_rows) return false;
  c.code = emit::generate_kernel_code(c.schedules);
  const auto add = [&](schedule::kernel_schedule& schedules, const char* scope) {
    if (!schedules.context) return;
    emit::kernel_code more = emit::generate_kernel_code(schedules, scope);
    c.code.host += more.host;
    c.code.references.merge(more.references);
    std::ranges::copy(more.device, std::back_inserter(c.code.device));
  };
  add(c.inspector_schedules, emit::inspector_scope);
  add(c.test_schedules, emit::test_scope);
  return false;
}

bool emit_launcher(compilation& c) {
  c.launcher = c.region.only_checks_rows ? emit::generate_row_table(c.region, c.loop)
                                         : emit::generate_launcher(c.region, c.loop, c.schedules, c.inspector_schedules,
                                                                   c.test_schedules, c.code);
  return false;
}

constexpr stages with_pointers{stage::inlined, stage::inlined}, with_arrays{stage::resolved, stage::counted},
    any_code{stage::inlined, stage::counted}, counted{stage::counted, stage::counted},
    isolated{stage::isolated, stage::isolated}, outlined{stage::outlined, stage::outlined};

constexpr std::array passes{
    pass{"inline-calls", on_region<simplify::inline_calls>, {stage::lowered, stage::lowered, stage::inlined}},
    pass{"split-objects", on_region<simplify::split_objects>, with_pointers},
    pass{"simplify-control", on_region<simplify::simplify_control>, any_code},
    pass{"propagate", on_region<simplify::propagate>, with_pointers},
    pass{"count-loops", on_region<simplify::count_loops>, with_pointers},
    pass{"unroll-short-loops", on_region<simplify::unroll_short_loops>, with_pointers},
    pass{"move-tables", on_region<simplify::move_tables>, with_pointers},
    pass{"check-counted", on_region<simplify::check_counted>, any_code},
    pass{"resolve-pointers", on_region<simplify::resolve_pointers>, {stage::inlined, stage::inlined, stage::resolved}},
    pass{"check-printing", on_region<simplify::check_printing>, with_arrays},
    pass{"relax-atomics", on_region<simplify::relax_atomics>, with_arrays},
    pass{"remove-dead-code", remove_dead_code, any_code},
    pass{"inline-values", on_region<simplify::inline_values, false>, any_code},
    pass{"inline-loads", on_region<simplify::inline_values, true>, any_code},
    pass{"promote-uniform-loads", promote_uniforms<false>, with_pointers},
    pass{"promote-uniform-elements", promote_uniforms<true>, with_pointers},
    pass{"size-variable-arrays", on_region<parallelise::size_variable_arrays>, counted},
    pass{"hoist-aborts", hoist_aborts, with_pointers},
    pass{"fetch-on-demand", fetch_on_demand, counted},
    pass{"sink-aborts", on_region<parallelise::sink_aborts>, counted},
    pass{"check-size", check_size, counted},
    pass{"flatten-exits", on_region<parallelise::flatten_exits>, counted},
    pass{"carry-elements", on_loop<parallelise::carry_elements>, counted},
    pass{"search-for-exit", on_loop<parallelise::search_for_exit>, counted},
    pass{"scan-bins", on_loop<parallelise::scan_bins>, counted},
    pass{"place-outputs", on_loop<parallelise::place_outputs>, counted},
    pass{"privatise-scratch", privatise_scratch, counted},
    pass{"reduce-bins", reduce_bins, counted},
    pass{"arg-reduce-bins", arg_reduce_bins, counted},
    pass{"keep-index-checks", on_region<parallelise::keep_index_checks>, counted},
    pass{"isolate-loop", on_loop<parallelise::isolate_loop>, {stage::counted, stage::counted, stage::isolated}},
    pass{"reduce-scalars", on_loop<parallelise::reduce_scalars>, isolated},
    pass{"write-out-offsets", on_loop<parallelise::write_out_offsets>, isolated},
    pass{"find-independent-loops", on_loop<parallelise::find_independent_loops>, isolated},
    pass{"make-dependence-test", on_loop<parallelise::make_dependence_test>, isolated, {"find-independent-loops"}},
    pass{"make-inspectors", on_loop<parallelise::make_inspectors>, isolated, {"find-independent-loops"}},
    pass{"outline-kernel",
         on_loop<parallelise::outline_kernel>,
         {stage::isolated, stage::isolated, stage::outlined},
         {"find-independent-loops"}},
    pass{"lay-out-grid", lay_out_grid, isolated},
    pass{"outline-inspector", outline_inspector, outlined, {"outline-kernel"}},
    pass{"schedule-kernels", schedule_kernels, outlined},
    pass{"emit-kernels", emit_kernels, outlined, {"schedule-kernels"}},
    pass{"emit-launcher", emit_launcher, outlined, {"outline-kernel", "schedule-kernels"}},
};

} // namespace

std::span<const pass> all_passes() { return passes; }

const pass* find_pass(std::string_view name) {
  const auto* found = std::ranges::find(passes, name, &pass::name);
  return found == passes.end() ? nullptr : found;
}

} // namespace pcc::driver
