#include "execute/dispatch.hpp"

#include "device/thread_state.hpp"
#include "execute/chunks.hpp"
#include "execute/host_run.hpp"
#include "execute/loop_part.hpp"
#include "execute/placement.hpp"
#include "support/float_state.hpp"
#include "support/messages.hpp"
#include "support/settings.hpp"
#include "support/statistics.hpp"

namespace pcc::runtime {
namespace {

void run_on_device(const loop& work, device& target, workspace& space, bool& has_effects) {
  if (!work.touched.unknown.empty()) throw error(work.touched.unknown);
  const device_visit visit;
  const timed_scope timed(work.kernel(), target.id(), is_profiling() ? work.bytes_touched() : 0);
  target.open();
  thread_state& thread = this_thread();
  bool fits = false;
  {
    device_run run(work, target, space);
    try {
      fits = run.start(true);
      if (fits) run.finish();
    } catch (...) {
      has_effects = run.has_effects();
      throw;
    }
  }
  if (!fits) run_in_chunks(work, target, has_effects);
  count_launch(target.backend->kind);
  thread.work->ran_on(&target);
}

/// Calls `action(has_effects)`. Returns false if it failed in time for the CPU to take over, and `may_fall_back`.
template <class Action> bool attempt(const loop& work, const device& target, bool may_fall_back, const Action& action) {
  bool has_effects = false;
  try {
    action(has_effects);
    return true;
  } catch (const error& cause) {
    const std::string start = location(work.kernel());
    if (has_effects) throw error(concat(start, "this loop failed on ", target.id(), ": ", cause.what()));
    // An exception from a static destructor, or in a thread that is left running, would abort the exit.
    if (!may_fall_back && !has_finished_work())
      throw error(concat(start, "this loop cannot run on ", target.id(), ": ", cause.what()));
    if (is_first_warning(topic::fallback, work.kernel().id))
      warn(concat(start, "this loop runs on the CPU, since it cannot run on ", target.id(), ": ", cause.what()));
    return false;
  }
}

/// Devices round only to nearest.
bool rounds_alike(const loop& work, const device& target) {
  if (float_state::rounds_to_nearest()) return true;
  if (is_first_warning(topic::fallback, work.kernel().id))
    warn(concat(location(work.kernel()), "this loop runs on the CPU, since ", target.id(),
                " lacks the rounding mode that the program has set"));
  return false;
}

/// A null `target` is the CPU.
void run_on(device* target, const loop& work, workspace& space, bool may_fall_back) {
  const auto run = [&](bool& has_effects) {
    if (may_fall_back || work.call.grid.flags != 0)
      if (const std::string hole = work.touched.find_hole(work.call); !hole.empty()) throw error(hole);
    run_on_device(work, *target, space, has_effects);
  };
  if (target == nullptr || !rounds_alike(work, *target) || !attempt(work, *target, may_fall_back, run))
    run_on_host(work, space);
}

/// One device's iterations of a loop that several share.
struct share {
  share(const loop& whole, std::int64_t first, std::int64_t end, device* on) : target(on), work(whole, first, end) {
    work.use_storages_of(whole);
  }

  /// Finds what would make the device turn the share down, before another has changed anything.
  bool prepare() {
    return attempt(work, *target, false, [&](bool& /*has_effects*/) {
      visit.emplace();
      target->open();
      run.emplace(work, *target, *space).plan();
      if (work.bytes() > target->memory.capacity()) check_chunks(work, *target);
    });
  }
  /// If its data does not fit at once, it runs in `finish` instead.
  void start() {
    go_on([&] {
      const timed_scope timed(work.kernel(), target->id(), work.bytes_touched());
      if (!run->start(false)) run.reset();
    });
  }
  void finish() {
    if (target == nullptr) return run_on_host(work, *space);
    if (bool has_effects = true; !run) return go_on([&] { run_on_device(work, *target, *space, has_effects); });
    go_on([&] { run->finish(); });
    count_launch(target->backend->kind);
  }

  /// The other shares may have had effects.
  template <class Action> void go_on(const Action& action) {
    attempt(work, *target, false, [&](bool& has_effects) { has_effects = true, action(); });
  }

  std::optional<device_visit> visit;
  device* target;
  loop_part work;
  borrowed_workspace space;
  std::optional<device_run> run;
};

/// Returns false if the loop's footprint does not split.
bool run_on_team(const loop& whole, const device_team& team) {
  if (!whole.touched.unknown.empty() || !float_state::rounds_to_nearest() || whole.kernel().scan_starts != nullptr)
    return false;
  double total = 0, so_far = 0;
  for (const device* each : team) total += operations_a_second(each);
  const auto origin = static_cast<std::int64_t>(whole.call.scalars[0]),
             count = std::int64_t(whole.call.scalars[1]) - origin;
  std::list<share> shares;
  for (std::int64_t first = 0; device* const& each : team) {
    so_far += operations_a_second(each);
    const std::int64_t end =
        &each == &team.back() ? count : std::min(count, std::int64_t(double(count) * so_far / total));
    if (first < end) shares.emplace_back(whole, origin + std::exchange(first, end), origin + end, each);
  }
  for (const share& one : shares)
    for (const share& other : shares)
      if (&one != &other && one.work.disturbs(other.work)) return false;

  for (share& each : shares)
    if (each.target != nullptr && !each.prepare()) return false;
  for (share& each : shares)
    if (each.target != nullptr) each.start();
  // In the order of the iterations, as reductions need. The CPU comes first, so it works while the others do.
  for (; !shares.empty(); shares.pop_front()) shares.front().finish();
  this_thread().work->ran_on(team.back());
  return true;
}

} // namespace

int placement_of(const pcc_kernel& kernel) {
  return (kernel.flags & (PCC_HOST_ONLY | stays_on_host)) != 0 ? detail::on_cpu : current_placement();
}

void dispatch(const loop& work, workspace& space) {
  const int placement = placement_of(work.kernel());
  if (placement == detail::automatic) return run_on(place_automatically(work, space), work, space, true);
  const device_team* team = team_at(placement);
  if (team == nullptr || !run_on_team(work, *team)) run_on(main_device(placement), work, space, false);
}

} // namespace pcc::runtime
