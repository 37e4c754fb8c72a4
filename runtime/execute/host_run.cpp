#include "execute/host_run.hpp"

#include "backends/cpu/cpu.hpp"
#include "device/thread_state.hpp"
#include "execute/grid.hpp"
#include "memory/host_access.hpp"
#include "support/messages.hpp"
#include "support/statistics.hpp"

namespace pcc::runtime {
namespace {

struct host_tuner : tuner {
  host_tuner() : tuner([] { return concat(cpu::properties().name, "\n", cpu::threads()); }) {}
};

choice plan_on_host(const loop& work, const pcc_frame& frame, short_plans& recent, pcc_plan& plan) {
  const short_plans::key subject{work.kernel().plan_state, cpu::threads(), work.independent_loops, work.aliased};
  if (recent.recall(work.call, subject, plan)) return {};
  pcc_target target = work.target();
  target.language = PCC_LANGUAGE_HOST;
  target.compute_units = subject.threads;
  target.max_group_size = cpu::max_group_size;
  target.local_memory = cpu::local_memory;
  const choice chosen = immortal<host_tuner>().choose_plan(work.call, work.bytes_touched(), frame, target, plan);
  if (chosen.work < too_short_to_tune) recent.keep(work.call, subject, plan);
  return chosen;
}

} // namespace

void bring_to_host(const loop& work) {
  acquire_on_host(work.touched.regions);
  // A pointer whose range is unknown may lead into a buffer from outside it, as one to its end does.
  if (!work.touched.unknown.empty()) await_jobs_on_exposed_memory();
}

void run_on_host(const loop& work, workspace& space) {
  const timed_scope call(work.kernel(), "cpu", is_profiling() ? work.bytes_touched() : 0);
  if (work.call.grid.flags != 0) check_grid_on(nullptr, work.call);
  count_launch(backend::cpu);
  this_thread().work->ran_on(nullptr);
  run_steps_on_host(work, space);
}

void run_steps_on_host(const loop& work, workspace& space) {
  constexpr std::int64_t scratch_alignment = 64;
  bring_to_host(work);

  pcc_frame frame = space.frame.of(work.call);
  pcc_plan plan;
  const choice chosen = plan_on_host(work, frame, space.host_plans, plan);

  if (const std::size_t bytes = plan.scratch_bytes + scratch_alignment; space.scratch_bytes < bytes) {
    space.scratch = std::make_unique_for_overwrite<char[]>(bytes);
    space.scratch_bytes = bytes;
  }
  space.partials.resize(plan.partial_count * work.kernel().result_count);
  frame.scratch = pointer_to((address_of(space.scratch.get()) + scratch_alignment - 1) & -scratch_alignment);
  frame.partials = space.partials.data();

  const timed_scope kernel(deed::kernel);
  const account_scope counted(&time_account::host_kernels);
  const cpu::code kind = (work.kernel().flags & PCC_HOST_ONLY) != 0 ? cpu::code::users : cpu::code::generated;
  const double start = chosen.timed != nullptr ? seconds_now() : 0;
  for (const pcc_step& step : std::span(plan.steps, plan.step_count)) {
    const host_task task{step.task, frame, step.groups[0]};
    if (task.count > 1 && kind == cpu::code::generated && current_settings().reverses_tasks)
      for (std::int64_t number = task.count; number-- > 0;) task(number);
    else cpu::for_each(task.count, task.count > 1 ? space.host_tasks.share(task, work.call) : task, kind);
  }
  if (chosen.timed != nullptr) immortal<host_tuner>().record(chosen, seconds_now() - start);
  if (work.kernel().result_count > 0)
    work.kernel().combine(frame.scalars, frame.partials, plan.partial_count, work.call.results);
}

} // namespace pcc::runtime
