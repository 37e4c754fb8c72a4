// The rules for what schedules make. Each function throws an ir::broken_ir.
#pragma once

#include "schedule/loops/nest.hpp"
#include "schedule/schedule.hpp"

namespace pcc::schedule {

void verify(const context& c, const nest& n);
void verify(const context& c, const option& o);
void verify(const kernel_schedule& all);

} // namespace pcc::schedule
