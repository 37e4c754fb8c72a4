#include "execute/host_run.hpp"

#include "backends/cpu/cpu.hpp"
#include "device/thread_state.hpp"
#include "execute/grid.hpp"
#include "memory/registry.hpp"
#include "support/messages.hpp"
#include "support/reports.hpp"

namespace pcc::runtime {
namespace {

struct host_tuner : tuner {
  host_tuner() : tuner([] { return concat(cpu::properties().name, "\n", cpu::threads()); }) {}
};

} // namespace

void use_host_bytes(range bytes, int flags) {
  if (plain_memory& held = this_thread().held; !held.empty()) held.use_on_host(use_of(bytes, flags));
  while (const auto buffer = bytes.empty() ? nullptr : find_buffer(bytes)) {
    const use wanted = use_of(bytes.clipped(buffer->bytes()), flags, buffer.get());
    await_jobs({&wanted, 1});
    use_on_host({&wanted, 1});
    bytes.low = buffer->bytes().high;
  }
}

void bring_exposed_memory_to_host() {
  for (const auto& each : all_buffers())
    if (each->is_exposed()) use_host_bytes(each->bytes(), PCC_READS | PCC_WRITES);
}

void bring_to_host(const loop& work) {
  use_on_host(work.touched.uses);
  // A pointer whose range is unknown may lead into a buffer from outside it, as one to its end does.
  if (!work.touched.unknown.empty()) bring_exposed_memory_to_host();
  plain_memory& held = this_thread().held;
  if (held.empty()) return;
  if (!work.touched.unknown.empty()) held.release();
  // All reads come first: a write declares the host's bytes current, whatever they hold.
  for (const bool writing : {false, true})
    for (use each : work.touched.uses) {
      (writing ? each.reads : each.writes) = false;
      if (each.owner == nullptr) held.use_on_host(each);
    }
}

void run_on_host(const loop& work, workspace& space) {
  constexpr std::int64_t scratch_alignment = 64;
  const timed_scope call(work.kernel(), "cpu", is_profiling() ? work.bytes_touched() : 0);
  if (work.call.grid.flags != 0) check_grid_on(nullptr, work.call);
  bring_to_host(work);

  pcc_target target = work.target();
  target.language = PCC_LANGUAGE_HOST;
  target.compute_units = cpu::threads();
  target.max_group_size = cpu::max_group_size;
  target.local_memory = cpu::local_memory;
  pcc_frame frame = space.frame_of(work.call);
  pcc_plan plan;
  tuner& tuning = immortal<host_tuner>();
  const choice chosen = tuning.choose_plan(work, frame, target, plan);

  if (const std::size_t bytes = plan.scratch_bytes + scratch_alignment; space.scratch.size() < bytes)
    space.scratch = std::vector<char>(bytes);
  space.partials.resize(plan.partial_count * work.kernel().result_count);
  frame.scratch = pointer_to((address_of(space.scratch.data()) + scratch_alignment - 1) & -scratch_alignment);
  frame.partials = space.partials.data();

  count_launch(backend::cpu);
  this_thread().work->ran_on(nullptr);
  const timed_scope kernel(deed::kernel);
  const double start = chosen.timed != nullptr ? seconds_now() : 0;
  for (const pcc_step& step : std::span(plan.steps, plan.step_count))
    cpu::for_each(step.groups[0], [&](std::int64_t number) { step.task(&frame, number, step.groups[0]); });
  if (chosen.timed != nullptr) tuning.record(chosen, seconds_now() - start);
  if (work.kernel().result_count > 0)
    work.kernel().combine(frame.scalars, frame.partials, plan.partial_count, work.call.results);
}

} // namespace pcc::runtime
