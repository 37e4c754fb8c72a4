// Tasks whose innermost loops the host's compiler can vectorise.
#include "schedule/cpu/schedules.hpp"

#include "schedule/cpu/rows.hpp"
#include "schedule/cpu/vector_math.hpp"
#include "schedule/loops/exchange.hpp"
#include "schedule/loops/lanes.hpp"
#include "schedule/loops/strides.hpp"

namespace pcc::schedule {
namespace {

/// A shorter axis would spend its time starting vector loops.
constexpr int least_extent = 8;
constexpr int column_lanes = 2048;

/// Many where a row of memory goes by for each iteration of an inner loop; otherwise few enough to stay in the first
/// cache.
int lane_count(const nest& n, variable* index) {
  if (calls_costly_functions(n.body) || writes_thread_arrays(n.body)) return 64;
  int along_rows = 0;
  for (const stmt& s : n.body)
    if (const auto* loop = s.as<ir::counted_loop>()) along_rows += locality(loop->body, index) > 0 ? 1 : 0;
  return along_rows > 0 && assigned_in(n.body).size() <= 16 ? column_lanes : has_loop(n.body) ? 64 : 128;
}

/// Whether wide vectors help a stream depends on the processor, so both forms race. A long body would take too long to
/// compile twice.
bool is_short_stream(const block& body, variable* index) {
  constexpr int most_operations = 24;
  return operations_in(body) <= most_operations && std::ranges::all_of(touches_of(body), [&](const ir::touch& t) {
           return !t.atomic && (pace_of(t, index) == pace::unit || pace_of(t, index) == pace::still);
         });
}

/// As `share_out`, but `run` gets only what is inside the nest's border.
block share_out_inside(context& c, const nest& n, const std::vector<axis>& axes,
                       const std::function<block(const stretch&)>& run) {
  if (!n.border) return share_out(c, axes, run);
  return share_out(c, axes, [&, &edges = *n.border](const stretch& s) {
    variable *from = c.new_index("inside_from"), *to = c.new_index("inside_to"), *side = c.new_index("side");
    expr first = s.first, end = s.end, is_inside = ir::boolean(true);
    for (const border::span& each : edges.inside) {
      if (each.along.index == s.index) first = maximum(first, each.first), end = minimum(end, each.end);
      else is_inside = both(is_inside, each.holds());
    }
    const stmt edge = range(s.index, select(is_zero(use(side)), s.first, use(to)),
                            select(is_zero(use(side)), use(from), s.end), nullptr, edges.body, loop_hint::keep_rolled);
    return sequence(set(from, select(is_inside, minimum(first, s.end), s.end)), set(to, maximum(end, use(from))),
                    run({s.index, use(from), use(to)}), repeat(side, integer(2), {edge}, loop_hint::keep_rolled));
  });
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
  return sequence(start, share_out_inside(c, n, axes, run), finish);
}

} // namespace

bool is_elementwise(const context& c, const nest& n) {
  if (has_loop(n.body) || reduces(c, n) || has_vector_math(c, n.body)) return false;
  variable* index = in_memory_order(c, n).back().index;
  const std::vector<ir::touch> all = touches_of(n.body);
  return !all.empty() && std::ranges::all_of(all, [&](const ir::touch& t) {
    return t.array->space == ir::space::global && !t.atomic && t.writes == (&t == &all.back()) &&
           pace_of(t, index) == pace::unit;
  });
}

choice vector_tasks(context& c, const nest& n, bool main) {
  std::vector<axis> axes = in_memory_order(c, n);
  if (std::ranges::any_of(axes, [&](const axis& a) { return a.count && mentions(a.count, axes.back().index); }))
    axes = n.axes;
  const bool has_lanes = !writes_thread_arrays(n.body) && order_of(c, n) != ir::order::contiguous &&
                         has_only_steady_loops(c, n.body) && !runs_along_rows(c, n);
  const auto plain_loop = [&](const block& body, loop_hint hint) {
    return share_out_inside(
        c, n, axes, [&](const stretch& s) { return block{range(s.index, s.first, s.end, nullptr, body, hint)}; });
  };
  if (!has_lanes) {
    block body = n.body;
    const bool changed = vectorise_inner_loops(c, body);
    return {{.summary =
                 "tasks of consecutive iterations of " + names_of(axes) + (changed ? ", with vector inner loops" : ""),
             .step = host_step(c, n, "rows", plain_loop(body, loop_hint::none), task_count(c, n, volume(axes), 16),
                               instructions::vectors)}};
  }

  const bool needs_lanes = has_loop(n.body) || reduces(c, n) || has_vector_math(c, n.body);
  block body = needs_lanes ? in_blocks(c, n, axes)
                           : plain_loop(n.body, has_atomics(n.body) ? loop_hint::none : loop_hint::vectorise);
  const bool by_columns = lane_count(n, axes.back().index) == column_lanes;
  const expr tasks = task_count(c, n, divide_up(volume(axes), least_extent), by_columns ? 1 : 8);
  const option made{.condition = axes.size() > 1 ? at_least(axes.back().extent, least_extent) : ir::boolean(true),
                    .summary = "tasks with vector loops along " + names_of({axes.back()}),
                    .outclasses = has_loop(n.body) && main,
                    .step = host_step(c, n, "vectors", std::move(body), tasks, instructions::vectors)};
  if (!main || by_columns || !(has_loop(n.body) || is_short_stream(n.body, axes.back().index))) return {made};
  option wider{.condition = both(made.condition, has_wide_vectors()), .outclasses = made.outclasses, .step = made.step};
  wider.step->instructions = instructions::wide_vectors;
  return {wider, made};
}

} // namespace pcc::schedule
