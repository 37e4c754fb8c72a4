// The ways in which one kernel can run, and the conditions by which a launch picks one.
#pragma once

#include "schedule/loops/option.hpp"

namespace pcc::schedule {

/// A kernel's schedules for the host or for devices.
struct strategies {
  /// For collapsed loops that are all independent and, unless it `allows_overlap`, arrays that are apart.
  expr may_tune = ir::boolean(false);
  std::vector<choice> tuned;
  bool allows_overlap = false;

  /// For any launch: the first option whose condition holds.
  choice fallback;
};

struct kernel_schedule {
  std::unique_ptr<schedule::context> context;

  strategies host, device;
  expr fits_32_bits; ///< whether the narrow variant of the tuned device steps is right
  variable_set narrow_indices;
};

/// The result refers to `k`.
kernel_schedule schedule_kernel(const ir::kernel& k, const target& gpu);

} // namespace pcc::schedule
