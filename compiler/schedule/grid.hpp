// The schedules of a pcc::launch that keep its work-groups.
#pragma once

#include "schedule/nest.hpp"
#include "schedule/schedule.hpp"

namespace pcc::schedule {

/// The joined loops of a grid, taken apart.
struct work_groups {
  std::vector<axis> axes;            ///< of the groups
  std::array<variable*, 3> local_id; ///< none is null
  std::array<expr, 3> local_size;
  expr items; ///< in one group
  block body; ///< for one work-item
};

work_groups groups_of(context& c, const nest& joined);

/// The place of the work-item in its group, in terms of `local_id`.
expr number_in_group(const work_groups& w);

/// A work-group of the device for each of the grid's.
option as_placed(context& c, const work_groups& w);

/// For a kernel that cooperates: tasks that run one group after another, cut at its barriers into loops.
option group_tasks(context& c, const nest& joined, const work_groups& w, instructions level);

/// The same on one work-item of a device, where the order of all that happens is fixed.
option one_group_after_another(context& c, const work_groups& w);

// What they have in common.

using sized_arrays = std::vector<ir::grid::local_array>;

/// The kernel's local arrays whose size only a launch knows.
sized_arrays sized_local_arrays(const context& c);

/// Makes `arrays` parts of `whole`, for each `worker` its own, and returns the bytes of one worker.
expr pack_arrays(context& c, block& body, const sized_arrays& arrays, array* whole, const expr& worker);

/// One whole group, for a single thread.
struct serial_group {
  block body;          ///< it still has the barriers, which need do nothing
  sized_arrays arrays; ///< those that it has for each work-item, which have yet to find a place
};

serial_group split_at_barriers(context& c, const work_groups& w, bool vectorise);

} // namespace pcc::schedule
