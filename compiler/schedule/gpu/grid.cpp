// Laying iterations out on a grid of work-items.
#include "schedule/gpu/schedules.hpp"

#include "schedule/loops/exchange.hpp"
#include "schedule/loops/private_arrays.hpp"
#include "schedule/loops/strides.hpp"

namespace pcc::schedule {

step with_reduction(context& c, const nest& n, step s) {
  s.writes_partials = reduces(c, n);
  if (s.writes_partials)
    s.body = reduce_over_group(c, std::move(s.body), s.group_size,
                               s.group_items ? built_in(intrinsic::local_size) : nullptr);
  return s;
}

step for_each_item(context& c, const nest& n, std::string name, variable* item, const expr& items, block body,
                   int most_size) {
  variable *self = c.new_index("self"), *workers = c.new_index("workers");
  const int sub_group = c.gpu.sub_group_size;
  step s{.name = std::move(name), .group_size = most_size};
  // Some drivers allow a kernel fewer work-items than the smallest tuned group has.
  if (most_size <= c.gpu.fallback_group_size)
    s.group_items =
        power_of_two(log2_of(minimum(context::target(intrinsic::target_max_group_size), integer(most_size))));
  const expr size = s.group_items ? built_in(intrinsic::local_size) : integer(most_size);
  const expr planned_size = s.group_items ? s.group_items : size;
  s.body = {set(self, built_in(intrinsic::group_x) * size + built_in(intrinsic::local_id)),
            set(workers, built_in(intrinsic::groups_x) * size)};
  // Few long items are spread over all multiprocessors, at the price of idle sub-groups in each group.
  const bool spreads = has_loop(n.body) && order_of(c, n) != ir::order::contiguous;
  if (spreads) {
    const expr busy = minimum(divide_up(items, built_in(intrinsic::groups_x) * sub_group) * sub_group, size);
    s.body.front() = set(self, select(less(built_in(intrinsic::local_id), busy),
                                      built_in(intrinsic::group_x) * busy + built_in(intrinsic::local_id), items));
  }
  if (order_of(c, n) == ir::order::contiguous) {
    variable* share = c.new_index("share");
    s.body.push_back(set(share, divide_up(items, use(workers))));
    s.body.push_back(range(item, use(self) * use(share), minimum((use(self) + 1) * use(share), items), nullptr, body));
  } else {
    s.body.push_back(range(item, use(self), items, use(workers), std::move(body), loop_hint::keep_rolled));
  }

  // Each load of a dependence test waits for the one before, so it needs every work-item that the device can hold.
  const int waves = c.kernel.only_tests ? 4 : 1;
  expr most = reduces(c, n) || !n.after.empty() ? c.capacity() * waves / std::max(most_size, c.gpu.group_size)
                                                : integer(most_groups);
  const expr bytes = move_to_scratch(c, s.body, c.gpu.private_bytes, use(self), use(workers));
  if (constant_of(bytes) != 0)
    most = minimum(c.capacity() / c.gpu.group_size,
                   context::target(intrinsic::target_scratch_bytes) / most_size / maximum(bytes, integer(1)));
  expr wanted = divide_up(items, planned_size);
  if (spreads)
    wanted = maximum(wanted, minimum(divide_up(items, sub_group), context::target(intrinsic::target_compute_units)));
  s.groups = clamp(wanted, 1, most);
  s.scratch_bytes = s.groups * planned_size * bytes;
  s.body = sequence(n.before, std::move(s.body), n.after);
  return with_reduction(c, n, std::move(s));
}

option one_iteration_each(context& c, const nest& n, int size) {
  const std::vector<axis> axes = in_memory_order(c, n);
  variable* item = c.new_index("item");
  block body = sequence(locate(c, axes, use(item)), when(in_nest(n.axes), n.body));
  const std::string along = axes.size() > 1 ? ", with neighbours along " + names_of({axes.back()}) : "";
  return {.summary = "a thread for each iteration of " + names_of(n.axes) + along,
          .step = for_each_item(c, n, "single", item, volume(axes), std::move(body), size)};
}

} // namespace pcc::schedule
