// The work-groups of a pcc::launch, each on one thread.
#include "ir/updates.hpp"
#include "schedule/cpu/schedules.hpp"

namespace pcc::schedule {
namespace {

step serial_groups(context& c, const work_groups& w, bool vectorise) {
  serial_group group = split_at_barriers(c, w, vectorise);
  replace_statements(group.body, [](stmt& s, block& out) {
    const auto* update = s.as<ir::atomic_update>();
    const auto* wait = s.as<ir::barrier>();
    if (update && update->target->space == ir::space::local) append(out, without_atomicity(s));
    else if (!wait || wait->role == ir::barrier::role::fence) out.push_back(std::move(s));
  });
  step s{.name = "groups"};
  s.body = share_out(c, w.axes, [&](const stretch& part) {
    return block{range(part.index, part.first, part.end, nullptr, group.body)};
  });
  std::ranges::copy(sized_local_arrays(c), std::back_inserter(group.arrays));
  s.scratch_bytes = pack_arrays(c, s.body, group.arrays, c.scratch, built_in(intrinsic::group_x));
  return s;
}

} // namespace

option group_tasks(context& c, const nest& collapsed, const work_groups& w, instructions level) {
  step s = serial_groups(c, w, level != instructions::baseline);
  s.groups = task_count(c, collapsed, volume(w.axes), writes_thread_arrays(w.body) ? 1 : 8);
  s.scratch_bytes = s.scratch_bytes * s.groups;
  s.instructions = level;
  return {.summary = "tasks of work-groups, each cut at its barriers into vector loops over its work-items",
          .step = std::move(s)};
}

option one_group_after_another(context& c, const work_groups& w) {
  step s = serial_groups(c, w, false);
  s.groups = integer(1);
  return {.step = std::move(s)};
}

} // namespace pcc::schedule
