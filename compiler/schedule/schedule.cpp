// The order of the passes, and of the options that they give.
#include "schedule/schedule.hpp"

#include "schedule/cpu/schedules.hpp"
#include "schedule/gpu/schedules.hpp"
#include "schedule/loops/contraction.hpp"
#include "schedule/loops/diagonals.hpp"
#include "schedule/loops/distribute.hpp"
#include "schedule/loops/flat_indices.hpp"
#include "schedule/loops/histograms.hpp"
#include "schedule/loops/narrow.hpp"
#include "schedule/loops/packed_columns.hpp"
#include "schedule/loops/scalar_replacement.hpp"
#include "schedule/loops/strides.hpp"
#include "schedule/loops/taps.hpp"
#include "schedule/loops/work_groups.hpp"

namespace pcc::schedule {
namespace {

/// Leaves out what could never be chosen.
void offer(choice& options, choice more, const expr& condition = ir::boolean(true), const std::string& remark = {}) {
  for (option& o : more) {
    o.condition = both(condition, o.condition);
    if (!o.summary.empty()) o.summary += remark;
    const bool settled = !options.empty() && constant_of(options.back().condition) == 1;
    if (!settled && constant_of(o.condition) != 0) options.push_back(std::move(o));
  }
}

choice if_any(std::optional<option> o) { return o ? choice{std::move(*o)} : choice(); }

choice outclassing(choice options) {
  for (option& o : options) o.outclasses = true;
  return options;
}

/// The options that need no more than one step and no more than the nest.
choice on_grid(context& c, const nest& n, bool with_teams, bool with_bundles) {
  choice options;
  if (with_teams) offer(options, if_any(team_for_each(c, n)));
  if (with_bundles) offer(options, several_iterations_each(c, n));
  offer(options, {one_iteration_each(c, n, c.gpu.group_size)});
  return options;
}

std::optional<option> in_chunks(const split_nest& split, const expr& few, std::vector<choice> stages) {
  for (option& o : stages.front()) o.step->scratch_bytes = split.scratch_bytes;
  return option{.condition = both(at_least(split.chunk_count, 4), few),
                .summary = "for few iterations, the inner reduction in chunks, and a second step that combines them",
                .stages = std::move(stages)};
}

std::optional<option> chunks_on_device(context& c, const nest& n) {
  // A column needs a work-item for each chunk, and anything else a whole group.
  const auto split = split_reduction(c, n, {1 << 20, 32}, {1 << 11, 4096});
  if (!split) return std::nullopt;
  return in_chunks(
      *split, less(volume(n.axes), c.capacity()),
      {on_grid(c, split->chunks, !split->by_columns, split->by_columns), on_grid(c, split->totals, true, false)});
}

std::optional<option> chunks_on_host(context& c, const nest& n) {
  const auto split = split_reduction(c, n, {1 << 17, 512}, {1 << 10, 1 << 13});
  if (!split) return std::nullopt;
  // A thread wants whole pages of each row.
  const expr few =
      less(volume(n.axes), context::target(intrinsic::target_compute_units) * (split->by_columns ? 256 : 2));
  choice chunks = vector_tasks(c, split->chunks, false);
  offer(chunks, {serial_tasks(c, split->chunks)});
  return in_chunks(*split, few, {chunks, {serial_tasks(c, split->totals)}});
}

/// Whether the order of an iteration's atomic operations can be seen, so that its statements must stay as they are.
bool has_ordered_atomics(const block& body) {
  bool found = false;
  walk(body, [&](const stmt& s) {
    const auto* u = s.as<ir::atomic_update>();
    found = found || s.as<ir::barrier>() || (u && (u->result || u->operation == op::exchange));
  });
  return found;
}

choice for_device(context& c, const nest& n) {
  if (has_ordered_atomics(n.body)) return {one_iteration_each(c, n, c.gpu.group_size)};
  choice options = on_matrix_units(c, n);
  offer(options, contraction_tiles(c, n));
  const bool tiled = !options.empty();
  offer(options, if_any(transposing_groups(c, n)));
  const bool transposed = !tiled && !options.empty();
  if (const auto binned = with_private_bins(c, n, ir::space::local, c.gpu.group_size)) {
    const expr many =
        less_equal(convert(type::f64, c.capacity() * 16), convert(type::f64, volume(n.axes)) * work_of(c, n.body));
    offer(options, outclassing(on_grid(c, *binned, false, true)), many,
          ", and the first bins of a histogram in local memory");
    offer(options, on_grid(c, n, true, false));
    return options;
  }
  if (!tiled) offer(options, if_any(all_pairs_tiles(c, n)));
  offer(options, if_any(chunks_on_device(c, n)));
  const bool by_rows = runs_along_rows(c, n), streams_rows = by_rows && !tiled;
  if (streams_rows) {
    // Which way keeps the most loads in flight depends on the device's compiler, so tuning gets two.
    const bool dense = has_only_steady_loops(c, n.body);
    offer(options, if_any(team_for_each(c, n, {.wide = !dense})));
    offer(options, if_any(team_for_each(c, n, {.depth = dense ? 2 : 8})));
  }
  offer(options, on_grid(c, n, !streams_rows, !tiled && !transposed && !by_rows));
  return options;
}

choice for_host(context& c, const nest& n) {
  if (has_ordered_atomics(n.body)) return {serial_tasks(c, n)};
  choice options = packed_tasks(c, n);
  offer(options, if_any(transposing_tasks(c, n)));
  if (const auto binned = with_private_bins(c, n, ir::space::thread)) {
    const expr many = less_equal(ir::real(1 << 17, type::f64), convert(type::f64, volume(n.axes)) * work_of(c, n.body));
    offer(options, outclassing({serial_tasks(c, *binned)}), many,
          ", each with its own copy of the first bins of a histogram");
  } else {
    const bool main = options.empty();
    if (main) offer(options, if_any(chunks_on_host(c, n)));
    offer(options, vector_tasks(c, n, main));
  }
  offer(options, {serial_tasks(c, n)});
  return options;
}

/// Updates of floating-point memory give the same bits on every run only in one order.
expr may_run_in_any_order(const std::vector<nest>& nests) {
  bool rounds = false;
  for (const nest& n : nests)
    walk(n.body, [&](const stmt& s) {
      const auto* u = s.as<ir::atomic_update>();
      rounds = rounds || (u && is_float(u->value->type) && (u->operation == op::add || u->operation == op::multiply));
    });
  return rounds ? is_zero(context::target(intrinsic::target_reproducible)) : ir::boolean(true);
}

/// The marked loop as the inner loop of a single iteration.
nest in_order(context& c, const nest& outer) {
  const axis& marked = outer.axes.front();
  return {{{c.new_index("only"), integer(1)}}, {repeat(marked.index, marked.extent, outer.body)}};
}

/// Statements without loops, and with far more accesses than there are registers. Comparing those would take long.
bool is_long_sequence(const block& body) {
  constexpr std::size_t most_accesses = 256;
  return !has_loop(body) && touches_of(body).size() > most_accesses;
}

phases with_registers(const context& c, phases all) {
  for (nest& n : all.nests) {
    if (is_long_sequence(n.body)) continue;
    all.condition = both(all.condition, replace_scalars(c, n));
    all.condition = both(all.condition, open_diagonals(c, n));
  }
  return all;
}

struct shaped_nest {
  phases whole;
  phases parted; ///< into the steps that suit a device
};

shaped_nest reshape(context& c, nest n) {
  const bool as_written = has_ordered_atomics(n.body);
  const expr keeps_shape = as_written || c.kernel.grid ? ir::boolean(true) : split_flat_index(c, n);
  if (!as_written) unroll_taps(n);
  shaped_nest result{{{n}}, {{n}}};
  if (!as_written) result.parted = with_registers(c, c.kernel.grid ? result.whole : distribute(c, n));
  for (phases* each : {&result.whole, &result.parted}) each->condition = both(keeps_shape, each->condition);
  return result;
}

/// On the host, the parts of an iteration share its cache, so they are parted only for a larger gain.
phases host_phases(context& c, const shaped_nest& shaped) {
  const std::vector<nest>& parts = shaped.parted.nests;
  const bool gains = parts.size() == 1 || has_atomics(shaped.whole.nests.front().body) ||
                     std::ranges::any_of(parts, [&](const nest& n) { return as_contraction(c, n).has_value(); });
  return gains ? shaped.parted : with_registers(c, shaped.whole);
}

expr arrays_are_apart(const context& c) {
  return c.kernel.arrays.size() > 1 ? is_zero(context::target(intrinsic::target_aliased)) : ir::boolean(true);
}

expr suits_tuned_groups(const context& c) {
  return both(at_least(context::target(intrinsic::target_max_group_size), c.gpu.group_size),
              at_least(context::target(intrinsic::target_local_memory), c.gpu.local_bytes));
}

expr has_vectors() { return ir::call(type::boolean, intrinsic::target_has_vectors); }

/// Whether the launch is a chunk on packed copies, which only fallback schedules take.
expr is_packed(const context& c) {
  return c.packable == 0 ? ir::boolean(false) : at_least(context::target(intrinsic::target_packed), 1);
}

kernel_schedule schedule_cooperation(context& c, const nest& collapsed) {
  const work_groups w = groups_of(c, collapsed);
  const expr any_order = may_run_in_any_order({collapsed});
  const option placed = as_placed(c, w);
  const narrowing narrow = find_narrowing(c, {collapsed});
  kernel_schedule result{.fits_32_bits = narrow.is_safe, .narrow_indices = narrow.indices};
  result.device = {both(arrays_are_apart(c), any_order), {{placed}}};
  result.host = {both(result.device.may_tune, has_vectors()), {{group_tasks(c, collapsed, w, instructions::vectors)}}};
  if (const expr packed = is_packed(c); !constant_of(packed)) {
    const work_groups on_copies = groups_of(c, with_packed_arrays(c, collapsed));
    if (!constant_of(any_order))
      offer(result.device.fallback, {one_group_after_another(c, on_copies)}, both(packed, negation(any_order)));
    offer(result.device.fallback, {as_placed(c, on_copies)}, packed);
    result.device.may_tune = both(negation(packed), result.device.may_tune);
  }
  if (!constant_of(any_order))
    for (strategies* each : {&result.host, &result.device})
      offer(each->fallback, {one_group_after_another(c, w)}, negation(any_order));
  offer(result.device.fallback, {placed});
  offer(result.host.fallback, {group_tasks(c, collapsed, w, instructions::baseline)});
  return result;
}

/// Puts first the work-groups that the program asked for.
void offer_placed(context& c, const nest& n, choice& options) {
  const work_groups w = groups_of(c, n);
  option placed = as_placed(c, w);
  placed.condition =
      both(both(c.kernel.grid.value().placed, less_equal(w.items, context::target(intrinsic::target_max_group_size))),
           less_equal(placed.step.value().groups, integer(INT32_MAX)));
  placed.summary += ", if it has with_local";
  options.insert(options.begin(), std::move(placed));
}

kernel_schedule schedule_inspector(context& c, const nest& outer) {
  kernel_schedule result;
  if (!c.kernel.host_only) {
    if (c.kernel.only_tests)
      offer(result.device.fallback, {one_iteration_each(c, outer, c.gpu.group_size)},
            at_least(context::target(intrinsic::target_max_group_size), c.gpu.group_size));
    offer(result.device.fallback, {one_iteration_each(c, outer, c.gpu.fallback_group_size)});
  }
  if (c.kernel.only_tests) result.host.fallback = {serial_tasks(c, outer)};
  return result;
}

kernel_schedule schedule_scan(context& c, const nest& n) {
  const expr any_order = may_run_in_any_order({n});
  const narrowing narrow = find_narrowing(c, {n});
  kernel_schedule result{.fits_32_bits = narrow.is_safe, .narrow_indices = narrow.indices};
  result.host.fallback = {scan_tasks(c, n, any_order)};
  if (c.kernel.host_only) return result;
  result.device = {both(both(arrays_are_apart(c), any_order), suits_tuned_groups(c)),
                   {{scan_in_runs(c, n, c.gpu.group_size)}}};
  if (const auto in_rows = scan_in_rows(c, n)) {
    // Rows need cheap exchanges, and how far a group looks back decides how it rounds.
    result.device.tuned[0][0].condition = either(is_zero(context::target(intrinsic::target_is_gpu)),
                                                 at_least(context::target(intrinsic::target_reproducible), 1));
    result.device.tuned[0].push_back(*in_rows);
  }
  offer(result.device.fallback, {scan_in_order(c, n)}, negation(any_order));
  offer(result.device.fallback, {scan_in_runs(c, n, c.gpu.fallback_group_size)});
  return result;
}

kernel_schedule choose_schedules(context& c) {
  const ir::kernel& k = c.kernel;
  const nest outer = nest_of(c, k.loop, 1), collapsed = nest_of(c, k.loop, k.collapsed_loops);
  if (k.only_inspects) return schedule_inspector(c, outer);
  if (!k.scan.empty()) return schedule_scan(c, outer);
  if (k.grid && k.grid->cooperates) return schedule_cooperation(c, collapsed);
  const expr all_independent =
      collapsed.axes.size() == 1
          ? ir::boolean(true)
          : at_least(context::target(intrinsic::target_independent_loops), std::ssize(collapsed.axes));
  kernel_schedule result;
  const auto add_fallback = [&](const nest& n, const expr& condition, bool on_host) {
    if (on_host) offer(result.host.fallback, {serial_tasks(c, n)}, condition);
    if (!k.host_only) offer(result.device.fallback, {one_iteration_each(c, n, c.gpu.fallback_group_size)}, condition);
  };
  const expr needs_order = negation(may_run_in_any_order({outer}));
  const expr packed = is_packed(c);
  if (!constant_of(packed)) {
    add_fallback(with_packed_arrays(c, in_order(c, outer)), both(packed, needs_order), false);
    if (collapsed.axes.size() > 1) add_fallback(with_packed_arrays(c, collapsed), both(packed, all_independent), false);
    add_fallback(with_packed_arrays(c, outer), packed, false);
  }
  add_fallback(in_order(c, outer), needs_order, true);
  if (collapsed.axes.size() > 1) add_fallback(collapsed, all_independent, false);
  if (k.host_only) {
    add_fallback(outer, ir::boolean(true), true);
    return result;
  }

  const shaped_nest shaped = reshape(c, collapsed);
  const phases& on_device = shaped.parted;
  // Tasks for rows are tuned only where the rows stay in place, and so need no look-ups.
  phases on_host = host_phases(c, k.rows ? reshape(c, nest_of(c, k.direct_loop, k.collapsed_loops)) : shaped);
  const bool suits_all_sizes = !k.rows && constant_of(on_host.condition) == 1;
  result.host.allows_overlap = suits_all_sizes && on_host.nests.size() == 1 &&
                               on_host.nests[0].axes.size() == collapsed.axes.size() && is_elementwise(c, collapsed);
  if (result.host.allows_overlap) on_host.nests = {collapsed};
  else if (!is_long_sequence(collapsed.body))
    offer(result.host.fallback, if_any(in_place_tasks(c, collapsed)), both(all_independent, has_vectors()));
  add_fallback(outer, ir::boolean(true), true);
  for (option& o : result.host.fallback)
    if (instructions& level = o.step.value().instructions; suits_all_sizes && level == instructions::baseline)
      level = instructions::rarely_run;

  const expr is_direct =
      k.rows ? is_zero(ir::call(type::i64, intrinsic::to_integer, {address(k.rows)})) : ir::boolean(true);

  const auto may_tune = [&](const phases& all, bool allows_overlap) {
    return both(both(all_independent, allows_overlap ? ir::boolean(true) : arrays_are_apart(c)),
                both(all.condition, may_run_in_any_order(all.nests)));
  };
  result.host.may_tune = both(may_tune(on_host, result.host.allows_overlap), both(is_direct, has_vectors()));
  result.device.may_tune = both(both(negation(packed), may_tune(on_device, false)), suits_tuned_groups(c));
  for (const nest& n : on_host.nests) result.host.tuned.push_back(for_host(c, n));
  for (const nest& n : on_device.nests) result.device.tuned.push_back(for_device(c, n));
  if (k.grid) offer_placed(c, on_device.nests.front(), result.device.tuned.front());

  const narrowing narrow = find_narrowing(c, on_device.nests);
  result.fits_32_bits = narrow.is_safe;
  result.narrow_indices = narrow.indices;
  return result;
}

} // namespace

kernel_schedule schedule_kernel(const ir::kernel& k, const target& gpu) {
  auto shared = std::make_unique<context>(k, gpu);
  kernel_schedule result = choose_schedules(*shared);
  result.context = std::move(shared);
  return result;
}

} // namespace pcc::schedule
