#include "driver/pipeline.hpp"
#include "driver/pass_manager.hpp"

namespace pcc::driver {

void run_pipeline(emit::compilation& c, pass_manager& run) {
  const ir::region& r = c.region;
  // What repeats only simplifies, so stopping it early gives a slower kernel and never a wrong one.
  constexpr int most_repeats = 300;
  int repeats = 0;
  const auto may_repeat = [&] { return ++repeats < most_repeats; };

  // Simplify, to counted loops over scalars and arrays.
  run("inline-calls");
  do {
    while (may_repeat() &&
           (run({"split-objects", "simplify-control", "propagate", "remove-dead-code"}) || run("inline-values"))) {
    }
  } while (run("promote-uniform-loads") || run("count-loops") || (may_repeat() && run("unroll-short-loops")) ||
           run("promote-uniform-elements"));
  if (!r.index) run("check-counted");
  run({"move-tables", "resolve-pointers", "check-counted", "remove-dead-code", "relax-atomics", "check-printing"});

  // Parallelise: make the iterations independent, or find what a launch must test for that.
  run("size-variable-arrays");
  const bool is_as_written = r.launch || r.only_checks_rows;
  if (!is_as_written) run({"check-size", "privatise-scratch", "reduce-bins"});
  for (repeats = 0; may_repeat() && run({"remove-dead-code", "inline-loads", "simplify-control"});) {
  }
  if (r.only_checks_rows) run("keep-index-checks");
  if (!is_as_written) run("arg-reduce-bins");
  run({"isolate-loop", "reduce-scalars"});
  if (r.launch) run("lay-out-grid");
  run({"write-out-offsets", "find-independent-loops"});
  if (!r.only_checks_rows) run({"make-dependence-test", "make-inspectors"});
  run({"outline-kernel", "outline-inspector"});
  if (!c.wants_code(c.loop)) return;

  // Schedule for devices and for the host, and print.
  if (!r.only_checks_rows) run("schedule-kernels");
  run({"emit-kernels", "emit-launcher"});
}

void compile(emit::compilation& c) {
  pass_manager run(c, ir::stage::lowered, debug_settings::from_environment());
  run_pipeline(c, run);
}

} // namespace pcc::driver
