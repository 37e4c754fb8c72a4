// Every loop transformation and every schedule by itself, under the name that pcc-opt uses.
#pragma once

#include "ir/kernel.hpp"
#include "schedule/loops/target.hpp"

namespace pcc::driver {

struct named_schedule {
  std::string_view name;
  /// Applies it to the kernel's collapsed loops, verifies the result, and gives that as text.
  std::string (*run)(const ir::kernel&, const schedule::target&);
};

std::span<const named_schedule> all_schedules();

} // namespace pcc::driver
