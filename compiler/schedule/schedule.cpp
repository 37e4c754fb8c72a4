// The order of the passes, and which schedules each kind of kernel gets.
#include "schedule/schedule.hpp"

#include "schedule/cpu/schedules.hpp"
#include "schedule/gpu/schedules.hpp"
#include "schedule/loops/contraction.hpp"
#include "schedule/loops/distribute.hpp"
#include "schedule/loops/flat_indices.hpp"
#include "schedule/loops/forward_substitution.hpp"
#include "schedule/loops/narrow.hpp"
#include "schedule/loops/own_copies.hpp"
#include "schedule/loops/packed_columns.hpp"
#include "schedule/loops/strides.hpp"
#include "schedule/loops/taps.hpp"
#include "schedule/loops/work_groups.hpp"
#include "schedule/rank.hpp"

namespace pcc::schedule {
namespace {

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

bool has_contraction(context& c, const phases& all) {
  return std::ranges::any_of(all.nests, [&](const nest& n) { return as_contraction(c, n).has_value(); });
}

struct shaped_nest {
  phases whole;
  phases parted; ///< into the steps that suit a device
};

shaped_nest reshape(context& c, nest n) {
  const bool as_written = has_ordered_atomics(n.body);
  const expr keeps_shape = as_written || c.kernel.grid ? ir::boolean(true) : split_flat_index(c, n);
  shaped_nest result{{{n}}, {{n}}};
  if (!as_written) {
    const auto shape = [&](const nest& m) {
      return shaped_nest{{{m}}, with_registers(c, c.kernel.grid ? phases{{m}} : distribute(c, m))};
    };
    copy_accumulators(c, n);
    nest unrolled = n;
    // The taps of a convolution stay loops, as part of its window.
    const bool may_be_window = unroll_taps(unrolled) && has_loop(unrolled.body);
    if (may_be_window) result = shape(n);
    if (!may_be_window || !has_contraction(c, result.parted)) result = shape(unrolled);
  }
  for (phases* each : {&result.whole, &result.parted}) each->condition = both(keeps_shape, each->condition);
  return result;
}

/// On the host, the parts of an iteration share its cache, so they are parted only for a larger gain.
phases host_phases(context& c, const shaped_nest& shaped) {
  const bool gains = shaped.parted.nests.size() == 1 || has_atomics(shaped.whole.nests.front().body) ||
                     has_contraction(c, shaped.parted);
  return gains ? shaped.parted : with_registers(c, shaped.whole);
}

/// A row of temporaries saves work on the host, but on a device it keeps the loops around it from being axes.
phases device_phases(context& c, const shaped_nest& shaped) {
  const nest& whole = shaped.whole.nests.front();
  const auto direct =
      c.kernel.grid || has_ordered_atomics(whole.body) ? std::nullopt : substitute_thread_arrays(c, whole);
  if (!direct) return shaped.parted;
  phases parted = with_registers(c, distribute(c, direct->nests.front()));
  parted.condition = both(both(shaped.whole.condition, direct->condition), parted.condition);
  return parted;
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
  offer(result.device.fallback, {scan_in_runs(c, n, c.gpu.sub_group_size)});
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
  const phases on_device = device_phases(c, shaped);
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
  std::vector<nest> scheduled;
  for (const nest& n : on_device.nests) {
    choice& options = result.device.tuned.emplace_back();
    if (on_device.nests.size() == 1 && !k.grid) offer(options, if_any(in_expanded_phases(c, n)));
    offer(options, for_device(c, n, scheduled));
  }
  if (k.grid) offer_placed(c, on_device.nests.front(), result.device.tuned.front());

  const narrowing narrow = find_narrowing(c, scheduled);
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
