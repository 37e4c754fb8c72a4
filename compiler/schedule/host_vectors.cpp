// Tasks whose innermost loops the host's compiler can vectorise.
#include "schedule/host.hpp"

#include "schedule/exchange.hpp"
#include "schedule/lanes.hpp"
#include "schedule/strides.hpp"
#include "schedule/vector_math.hpp"

namespace pcc::schedule {
namespace {

/// A shorter axis would spend its time starting vector loops.
constexpr int least_extent = 8;

/// Many where a row of memory goes by for each turn of an inner loop; otherwise few enough to stay in the first cache.
int lane_count(const nest& n, variable* index) {
  if (calls_costly_functions(n.body) || writes_thread_arrays(n.body)) return 64;
  int along_rows = 0;
  for (const stmt& s : n.body)
    if (const auto* loop = s.as<ir::counted_loop>()) along_rows += locality(loop->body, index) > 0 ? 1 : 0;
  return along_rows > 0 && assigned_in(n.body).size() <= 16 ? 2048 : has_loop(n.body) ? 64 : 128;
}

/// The axis in blocks, each of which runs in lockstep. Every lane has accumulators of its own.
block in_blocks(context& c, const nest& n, const std::vector<axis>& axes) {
  variable* index = axes.back().index;
  variable *first = c.new_index(index->name + "_first"), *used = c.new_index("lanes"), *lane = c.new_index("lane");
  const int capacity = lane_count(n, index);
  const loop_hint hint = has_atomics(n.body) ? loop_hint::none : loop_hint::vectorise;
  lanes group(c, {{index, lane, use(first) + use(lane), capacity, use(used), hint}});

  block start, finish;
  if (reduces(c, n)) {
    for (const ir::accumulator& a : c.kernel.accumulators) {
      start.push_back(set_element(group.keep(a.value), use(lane), a.identity));
      finish.push_back(set(a.other, element(a.value->type, group.keep(a.value), use(lane))));
    }
    const expr all = minimum(axes.back().extent, integer(capacity));
    start = {repeat(lane, all, start)};
    finish = sequence(start_accumulators(c), repeat(lane, all, sequence(finish, c.kernel.combine)));
  }
  const block together = *in_lockstep(c, group, n.body, vector_math(c, group));
  const auto run = [&](const stretch& s) {
    const stmt count = set(used, minimum(s.end - use(first), integer(capacity)));
    return block{range(first, s.first, s.end, integer(capacity), sequence(count, together))};
  };
  return sequence(start, share_out(c, axes, run), finish);
}

} // namespace

std::optional<option> vector_tasks(context& c, const nest& n) {
  std::vector<axis> axes = n.axes;
  const std::size_t fastest = fastest_axis(c, n);
  const bool limits_others =
      std::ranges::any_of(axes, [&](const axis& a) { return a.count && mentions(a.count, n.axes[fastest].index); });
  if (!limits_others) std::rotate(axes.begin() + fastest, axes.begin() + fastest + 1, axes.end());

  const bool has_lanes = !writes_thread_arrays(n.body) && order_of(c, n) != ir::order::contiguous &&
                         has_only_steady_loops(c, n.body) && !runs_along_rows(c, n);
  const bool needs_lanes = has_loop(n.body) || reduces(c, n) || has_vector_math(c, n.body);
  option made{.summary = "tasks with vector loops along " + names_of({axes.back()})};
  if (axes.size() > 1) made.condition = at_least(axes.back().extent, least_extent);
  block body;
  if (has_lanes && needs_lanes) {
    body = in_blocks(c, n, axes);
  } else {
    const bool simple = has_lanes && !has_atomics(n.body);
    if (!simple) made = {.summary = "tasks of consecutive iterations of " + names_of(axes)};
    body = share_out(c, axes, [&](const stretch& s) {
      return block{range(s.index, s.first, s.end, nullptr, n.body, simple ? loop_hint::vectorise : loop_hint::none)};
    });
  }
  const bool heavy = has_lanes && (calls_costly_functions(n.body) || has_loop(n.body));
  const expr most = has_lanes ? divide_up(volume(axes), least_extent) : volume(axes);
  const int for_each_thread = has_lanes && lane_count(n, axes.back().index) > 128 ? 2 : 8;
  made.step = host_step(c, n, "vectors", std::move(body), task_count(c, n, most, for_each_thread),
                        heavy ? instructions::wide_vectors : instructions::vectors);
  return made;
}

} // namespace pcc::schedule
