// A pcc::launch with the work-groups that the program asked for.
#include "schedule/gpu/schedules.hpp"
#include "schedule/loops/converge.hpp"
#include "schedule/loops/private_arrays.hpp"

namespace pcc::schedule {
namespace {

block locate_in_group(context& c, const work_groups& w, const expr& item) {
  std::vector<axis> axes;
  for (int d = 3; d-- > 0;)
    if (constant_of(w.local_size[d]) != 1) axes.push_back({w.local_id[d], w.local_size[d]});
  if (axes.size() == 1) return locate(c, axes, item);
  // Most groups are one row, and need no division.
  const block in_row{set(w.local_id[0], item), set(w.local_id[1], integer(0)), set(w.local_id[2], integer(0))};
  return when(equal(w.items, w.local_size[0]), in_row, locate(c, axes, item));
}

} // namespace

option as_placed(context& c, const work_groups& w) {
  const bool cooperates = c.kernel.grid.value().cooperates;
  variable *item = c.new_index("item"), *group = c.new_index("group");
  step s{.name = "placed", .groups = volume(w.axes), .group_items = w.items};
  block body = sequence(locate(c, w.axes, use(group)), cooperates ? converge(c, w, use(item), false).body : w.body);
  if (const sized_arrays sized = sized_local_arrays(c); !sized.empty()) {
    s.sized_local = c.new_array("local", ir::space::local, type::u8, 0);
    s.sized_local_bytes = maximum(pack_arrays(c, body, sized, s.sized_local, integer(0)), integer(16));
  }

  // With private arrays in scratch memory, fewer groups take turns.
  variable *self = c.new_index("self"), *workers = c.new_index("workers");
  block in_turns{set(self, built_in(intrinsic::group_x) * w.items + use(item)),
                 set(workers, built_in(intrinsic::groups_x) * w.items),
                 range(group, built_in(intrinsic::group_x), s.groups, built_in(intrinsic::groups_x),
                       sequence(body, when(ir::boolean(cooperates), {{ir::barrier{}}})))};
  const expr bytes = move_to_scratch(c, in_turns, c.gpu.private_bytes, use(self), use(workers));
  const bool takes_turns = constant_of(bytes) != 0;
  if (takes_turns) {
    s.groups = clamp(
        s.groups, 1,
        minimum(c.capacity(), context::target(intrinsic::target_scratch_bytes) / maximum(bytes, integer(1))) / w.items);
    s.scratch_bytes = s.groups * w.items * bytes;
  }
  s.body = sequence(set(item, built_in(intrinsic::local_id)), locate_in_group(c, w, use(item)),
                    takes_turns ? in_turns : sequence(set(group, built_in(intrinsic::group_x)), body));
  return {.summary = "a work-group for each of the grid's", .outclasses = true, .step = std::move(s)};
}

} // namespace pcc::schedule
