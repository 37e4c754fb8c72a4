// What becomes of a call: the tests that decide whether it is parallel, and then its execution.
#include "check/checking.hpp"
#include "device/thread_state.hpp"
#include "execute/dependence_test.hpp"
#include "execute/device_inspection.hpp"
#include "execute/dispatch.hpp"
#include "execute/graph.hpp"
#include "execute/grid.hpp"
#include "execute/host_run.hpp"
#include "execute/openmp_loop.hpp"
#include "inspect/overlap.hpp"
#include "memory/host_access.hpp"
#include "memory/jobs.hpp"
#include "memory/mappings.hpp"
#include "memory/registry.hpp"
#include "support/float_state.hpp"
#include "support/messages.hpp"
#include "support/settings.hpp"
#include "support/statistics.hpp"

#include <cstring>

namespace pcc::runtime {
namespace {

/// A loop that waits for a host task, while the thread that called it goes on.
class deferred_loop final : public job {
public:
  explicit deferred_loop(const loop& work) : work_(work) { regions = work.touched.regions, is_loop = true; }
  void run() override { dispatch(work_, *borrowed_workspace()); }
  [[nodiscard]] std::string name() const override { return {}; }

private:
  kept_loop work_;
};

/// Whether it has to wait for a job, and nothing that the caller does next can tell.
bool should_defer(const loop& work) {
  const auto& regions = work.touched.regions;
  if (std::ranges::none_of(regions, has_conflict)) return false;
  if (work.kernel().result_count > 0 || (work.kernel().flags & (PCC_HOST_ONLY | stays_on_host)) != 0) return false;
  return std::ranges::all_of(regions, [](const access_region& each) {
    if (each.owner == nullptr) return false;
    return !each.owner->is_exposed() || (!each.writes && has_conflict(each));
  });
}

void prepare_to_run_in_order(const loop& work, const std::string& reason) {
  const bool has_threads = threads_of_openmp_loop() > 1;
  if (is_first_warning(topic::in_order, work.kernel().id))
    warn(concat(location(work.kernel()),
                has_threads ? "this loop stays OpenMP: " : "this loop runs in order on the host: ", reason));
  // The loop may end early, or read what it is said to overwrite.
  loop all_read = work;
  for (access_region& each : all_read.touched.regions) each.reads = true;
  // It may also change what the inspector read, and so go anywhere in its buffers. Other memory faults.
  for (const pcc_access& each : std::span(work.call.accesses, work.touched.inspected ? work.call.access_count : 0))
    if (storage* whole = work.touched.arrays[each.array].owner.get();
        whole != nullptr && whole->kind() != ownership::program)
      all_read.touched.regions.push_back(region_of(whole->bytes(), each.flags | PCC_READS, whole));
  await_jobs(all_read.touched.regions);
  bring_to_host(all_read);
  for (const pcc_uniform& uniform : std::span(work.call.uniforms, work.call.uniform_count))
    acquire_bytes_on_host(range_at(uniform.address, uniform.size),
                          uniform.written != 0 ? PCC_READS | PCC_WRITES : PCC_READS);
  if (!has_threads) count_serial_launch();
  const timed_scope counted(work.kernel(), has_threads ? "openmp" : "serial", 0);
  this_thread().work->ran_on(nullptr);
}

/// An access with no range may reach any memory. A device turns such a loop down, but the CPU would run it.
bool may_overlap_unseen(const pcc_call& call, const footprint& touched) {
  if (touched.anywhere.empty() || call.grid.flags != 0 || is_vouched_for(*call.kernel)) return false;
  if (const int place = placement_of(*call.kernel); place != detail::automatic && main_device(place) != nullptr)
    return false;
  return std::ranges::any_of(touched.anywhere, [&](int k) { return may_collide_anywhere(call, call.accesses[k]); });
}

bool launch(pcc_call& call) {
  const int placement = current_placement();
  if (call.grid.flags != 0) admit_grid(call, placement);
  // Devices, vector math and the folding of constants all round to nearest.
  else if (!float_state::rounds_to_nearest()) limit_independence(call, 0, "the program has changed the rounding mode");
  const bool is_fused = (call.kernel->flags & PCC_FUSED) != 0;
  if (is_fused && current_settings().check) return false;
  if (current_settings().check) check_accesses(call);
  thread_state& thread = this_thread();
  const borrowed_workspace space;
  loop& work = space->current;
  work.touched.resolve(call, inspect_on_device);
  verdict found = test_overlaps(call, work.touched.inspected);
  if (found.independent_loops == 0 && call.independent_loops > 0 && work.touched.sharpen(call))
    found = test_overlaps(call, true);
  if (call.grid.flags != 0) judge_grid(call, work.touched.inspected, found);
  // Under `auto` that is asked only of a loop that goes to the GPU.
  if (placement >= 0 && found.independent_loops > 0 && call.grid.flags == 0 && work.touched.unknown.empty())
    if (std::string hole = work.touched.find_hole(call); !hole.empty()) found = {.reason = std::move(hole)};
  if (found.independent_loops > 0 && may_overlap_unseen(call, work.touched))
    found = {.reason = concat("its arrays may overlap, and ", work.touched.unknown)};
  // A device would throw, and no exception may leave an OpenMP region.
  if (found.independent_loops > 0 && !work.touched.unknown.empty() && threads_of_openmp_loop() > 0 &&
      placement != detail::automatic && main_device(placement) != nullptr)
    found = {.reason = work.touched.unknown};
  std::optional<dependence_test> test;
  if (call.kernel->dependence_test != nullptr && found.independent_loops > 0) test.emplace(call, work.touched, found);
  if (is_fused && (found.independent_loops == 0 || !work.touched.unknown.empty())) return false;
  work.call = call;
  work.aliased = found.aliased || (call.kernel->flags & has_unknown_rows) != 0;
  work.independent_loops = found.independent_loops;
  work.demands_specialization = std::exchange(thread.demands_specialization, false);
  if (thread.graph != nullptr)
    add_to_graph(*thread.graph, {call.kernel->name, call.kernel->file, call.kernel->line}, work.touched.regions);

  if (found.independent_loops == 0) {
    prepare_to_run_in_order(work, found.reason);
    return false;
  }
  const bool needs_marks = test && test->has_repeats();
  if (needs_marks) test->keep_last_stores(work);
  if (!needs_marks && should_defer(work)) {
    submit(std::make_unique<deferred_loop>(work));
  } else {
    await_jobs(work.touched.regions);
    dispatch(work, *space);
    if (work.touched.unknown.empty())
      for (const inspector_result& each : work.touched.inspections) remember(call, work.touched.regions, each);
  }
  return true;
}

} // namespace
} // namespace pcc::runtime

using namespace pcc::runtime;

int pcc_launch(pcc_call* call) {
  const account_scope counted(&time_account::own);
  return launch(*call) ? 1 : 0;
}

void pcc_read(void* to, const void* from, int size, int guarded) {
  const thread_state& thread = this_thread();
  const range bytes = range_at(from, size), here = range_at(&size, 1);
  const bool is_tracked = acquire_bytes_on_host(bytes, PCC_READS);
  // The frames of the callers can be read, and asking the system would take longer than a launch.
  if (guarded == 0 || is_tracked || (thread.stack.contains(here) && range{here.low, thread.stack.high}.contains(bytes)))
    std::memcpy(to, from, size);
  else if (!try_to_read(to, from, size)) std::memset(to, 0, size);
}

void pcc_write(void* to, const void* from, int size) {
  acquire_bytes_on_host(range_at(to, size), PCC_WRITES);
  std::memcpy(to, from, size);
}
