// The work-groups of a pcc::launch, for the schedules that keep them.
#pragma once

#include "schedule/loops/nest.hpp"

namespace pcc::schedule {

/// The collapsed loops of a grid, taken apart.
struct work_groups {
  std::vector<axis> axes;            ///< of the groups
  std::array<variable*, 3> local_id; ///< none is null
  std::array<expr, 3> local_size;
  expr items; ///< in one group
  block body; ///< for one work-item
};

work_groups groups_of(context& c, const nest& collapsed);

/// The place of the work-item in its group, in terms of `local_id`.
expr number_in_group(const work_groups& w);

using sized_arrays = std::vector<ir::grid::local_array>;

/// The kernel's local arrays whose size only a launch knows.
sized_arrays sized_local_arrays(const context& c);

/// Makes `arrays` parts of `whole`, for each `worker` its own, and returns the bytes of one worker.
expr pack_arrays(context& c, block& body, const sized_arrays& arrays, array* whole, const expr& worker);

} // namespace pcc::schedule
