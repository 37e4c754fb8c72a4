// A scan on the host's threads.
#include "schedule/cpu/schedules.hpp"

#include "schedule/loops/exchange.hpp"
#include "schedule/loops/private_arrays.hpp"
#include "schedule/loops/scan_parts.hpp"

namespace pcc::schedule {

option scan_tasks(context& c, const nest& n, const expr& may_share) {
  constexpr std::int64_t most_stack_bytes = 192 << 10;
  const expr self = built_in(intrinsic::group_x), count = built_in(intrinsic::groups_x);
  block whole = n.body;
  const expr own_bytes = move_to_scratch(c, whole, most_stack_bytes, self);
  const scan_parts parts(c, std::move(whole), count * own_bytes);
  // One task has no totals to wait for.
  const expr threads = context::target(intrinsic::target_compute_units);
  const expr tasks = select(both(may_share, at_least(threads, 2)), task_count(c, n, volume(n.axes), 4), integer(1));

  option made{.summary = "tasks of consecutive iterations of " + names_of(n.axes) +
                         ", which first add up their parts of the scan"};
  for (std::size_t step = 0; step < parts.iterations.size(); ++step) {
    const bool is_last = step == parts.levels.size();
    block body = start_accumulators(c); // a slice may read them too, as it does the error path
    for (std::size_t k = 0; k < step; ++k) {
      const scan_state& state = parts.levels[k];
      variable* earlier = c.new_index("earlier");
      append(body,
             sequence(state.set_to(state.start()),
                      repeat(earlier, self, state.absorb(state.read(c.scratch, parts.total_at(k, use(earlier)))))));
    }
    if (!is_last) append(body, parts.levels[step].set_to(parts.levels[step].identity()));
    append(body, share_out(c, n.axes, [&](const stretch& s) {
             block run{range(s.index, s.first, s.end, nullptr, parts.iterations[step])};
             if (is_last)
               run.push_back(set(c.kernel.ran_last, both(less(s.first, s.end), equal(s.end, volume(n.axes)))));
             return run;
           }));
    schedule::step s;
    if (is_last) {
      s = {.name = "scan", .body = sequence(body, store_partial(c, self)), .writes_partials = true};
    } else {
      append(body, parts.levels[step].write(c.scratch, parts.total_at(step, self)));
      s = {.name = "totals", .body = when(less(self + 1, count), std::move(body))};
    }
    s.groups = tasks;
    s.scratch_bytes = parts.scratch_bytes(tasks * own_bytes, tasks);
    made.stages.push_back({option{.step = std::move(s)}});
  }
  return made;
}

} // namespace pcc::schedule
