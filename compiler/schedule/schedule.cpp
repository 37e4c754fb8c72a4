// The order of the passes, and of the options that they give.
#include "schedule/schedule.hpp"

#include "schedule/device.hpp"
#include "schedule/host.hpp"
#include "schedule/narrow.hpp"

namespace pcc::schedule {
namespace {

void offer(choice& options, choice more) {
  for (option& o : more) {
    const bool settled = !options.empty() && constant_of(options.back().condition) == 1;
    if (!settled && constant_of(o.condition) != 0) options.push_back(std::move(o));
  }
}

void offer(choice& options, std::optional<option> more) {
  if (more) offer(options, choice{std::move(*more)});
}

choice for_device(context& c, const nest& n) {
  choice options;
  offer(options, several_iterations_each(c, n));
  offer(options, one_iteration_each(c, n, group_size));
  return options;
}

choice for_host(context& c, const nest& n) {
  choice options;
  offer(options, vector_tasks(c, n));
  offer(options, serial_tasks(c, n));
  return options;
}

/// Updates of floating-point memory give the same bits on every run only in one order.
bool rounds_by_chance(const block& body) {
  bool found = false;
  walk(body, [&](const stmt& s) {
    const auto* u = s.as<ir::atomic_update>();
    found = found || (u && is_float(u->value->type) && (u->operation == op::add || u->operation == op::multiply));
  });
  return found;
}

/// The marked loop as the inner loop of a single iteration.
nest in_order(context& c, const nest& outer) {
  const axis& marked = outer.axes.front();
  return {{{c.new_index("only"), integer(1)}}, {repeat(marked.index, marked.extent, outer.body)}};
}

} // namespace

kernel_schedule schedule_kernel(context& c) {
  const ir::kernel& k = c.kernel;
  const nest outer = nest_of(c, 1), joined = nest_of(c, k.joined_loops);
  const expr all_independent = joined.axes.size() == 1
                                   ? ir::boolean(true)
                                   : at_least(context::target("independent_loops"), std::ssize(joined.axes));
  const expr any_order = rounds_by_chance(outer.body) ? is_zero(context::target("reproducible")) : ir::boolean(true);

  kernel_schedule result;
  const auto add_cautious = [&](const nest& n, const expr& condition, bool on_host) {
    if (constant_of(condition) == 0) return;
    if (on_host) result.host.cautious.emplace_back(serial_tasks(c, n)).condition = condition;
    if (!k.host_only)
      result.device.cautious.emplace_back(one_iteration_each(c, n, small_group_size)).condition = condition;
  };
  add_cautious(in_order(c, outer), negation(any_order), true);
  if (joined.axes.size() > 1) add_cautious(joined, all_independent, false);
  add_cautious(outer, ir::boolean(true), true);
  if (k.host_only) return result;

  const std::vector<nest> phases{joined};
  const bool may_overlap = k.arrays.size() > 1;
  const expr regular =
      both(both(all_independent, any_order), may_overlap ? is_zero(context::target("aliased")) : ir::boolean(true));
  result.host.may_tune = both(regular, ir::call(type::boolean, "::pcc::detail::has_vectors"));
  result.device.may_tune = both(regular, both(at_least(context::target("max_group_size"), group_size),
                                              at_least(context::target("local_memory"), most_local_bytes)));
  for (const nest& n : phases) {
    result.host.tuned.push_back(for_host(c, n));
    result.device.tuned.push_back(for_device(c, n));
  }
  const narrowing narrow = find_narrowing(c, phases);
  result.fits_32_bits = narrow.is_safe;
  result.narrow_indices = narrow.indices;
  return result;
}

} // namespace pcc::schedule
