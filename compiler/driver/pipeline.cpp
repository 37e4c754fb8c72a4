#include "driver/pipeline.hpp"
#include "analysis/aborts.hpp"
#include "driver/pass_manager.hpp"

namespace pcc::driver {
namespace {

// What repeats only simplifies, so stopping it early gives a slower kernel and never a wrong one.
constexpr int most_repeats = 300;

/// To counted loops over scalars and arrays.
void simplify_loop(const ir::region& r, pass_manager& run) {
  int repeats = 0;
  const auto may_repeat = [&] { return ++repeats < most_repeats; };
  run("inline-calls");
  do {
    while (may_repeat() &&
           (run({"split-objects", "simplify-control", "propagate", "remove-dead-code"}) || run("inline-values"))) {
    }
  } while (run("promote-uniform-loads") || run("count-loops") || run("hoist-aborts") ||
           (may_repeat() && run("unroll-short-loops")) || run("promote-uniform-elements"));
  if (!r.index) run("check-counted");
  run({"move-tables", "resolve-pointers", "check-counted", "remove-dead-code", "relax-atomics", "check-printing"});
}

void tidy_up(pass_manager& run) {
  for (int repeats = 0; repeats < most_repeats && run({"remove-dead-code", "inline-loads", "simplify-control"});)
    ++repeats;
}

/// Finds the reducer and what a launch must test, and outlines the kernel.
void make_kernel(const ir::region& r, pass_manager& run) {
  run({"isolate-loop", "reduce-scalars"});
  if (r.launch) run("lay-out-grid");
  run({"write-out-offsets", "find-independent-loops"});
  if (!r.only_checks_rows) run({"make-dependence-test", "make-inspectors"});
  run({"outline-kernel", "outline-inspector"});
}

/// Schedules for devices and for the host, and prints.
void make_code(const ir::region& r, pass_manager& run) {
  if (!r.only_checks_rows) run("schedule-kernels");
  run({"emit-kernels", "emit-launcher"});
}

} // namespace

void run_pipeline(emit::compilation& c, pass_manager& run) {
  const ir::region& r = c.region;
  simplify_loop(r, run);

  // Parallelise: make the iterations independent, or find what a launch must test for that.
  run("size-variable-arrays");
  const bool is_as_written = r.launch || r.only_checks_rows;
  const auto hoisted_aborts = c.loop.dependences.limits;
  if (!is_as_written && !r.failure.empty()) run("simplify-control");
  if (!is_as_written && !run("fetch-on-demand") && !r.exits) run("sink-aborts");
  const bool may_abort = !analysis::abort_reasons(r, r.body).empty();
  if (!is_as_written)
    run({"check-size", "flatten-exits", "carry-elements", "search-for-exit", "scan-bins", "privatise-scratch",
         "reduce-bins"});
  tidy_up(run);
  if (r.only_checks_rows) run("keep-index-checks");
  if (!is_as_written) run({"place-outputs", "arg-reduce-bins"});
  make_kernel(r, run);
  const bool wants_code = c.wants_code(c.loop);

  for (ir::region& each : c.loop.prepasses) {
    emit::compilation& prepass = *c.prepasses.emplace_back(std::make_unique<emit::compilation>(each));
    prepass.target = c.target;
    prepass.loop.kernel.host_only = c.loop.kernel.host_only;
    prepass.loop.role.finds_exit = c.loop.role.resumes && c.prepasses.size() == 1;
    prepass.loop.dependences.limits = hoisted_aborts;
    // An iteration that aborts in a prepass would mislead the later ones.
    if (may_abort)
      prepass.loop.dependences.limits.push_back(
          {ir::boolean(true), 0,
           "it scans, filters or ends early, and also recurses, allocates or has a call whose target varies"});
    pass_manager run_prepass = run.for_prepass(prepass);
    tidy_up(run_prepass);
    make_kernel(each, run_prepass);
    if (wants_code) make_code(each, run_prepass);
  }
  if (wants_code) make_code(r, run);
}

void compile(emit::compilation& c) {
  pass_manager run(c, ir::stage::lowered, debug_settings::from_environment());
  run_pipeline(c, run);
}

} // namespace pcc::driver
