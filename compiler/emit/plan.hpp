// What the runtime must know of a kernel, above all how to choose among its steps.
#pragma once

#include "schedule/schedule.hpp"

#include <pcc/detail/loop_table.hpp>

namespace pcc::emit {

/// All that does not depend on its schedules.
table::kernel describe_kernel(const ir::kernel& k);

struct planned_kernel {
  table::kernel table;
  std::vector<std::string> tasks; ///< the functions that its steps for the host run, by their numbers
};

/// The steps must have their final names.
planned_kernel plan_kernel(const schedule::kernel_schedule& schedules);

} // namespace pcc::emit
