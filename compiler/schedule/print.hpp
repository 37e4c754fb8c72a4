// Schedules as text, for tests and for debugging. Nothing reads it back.
#pragma once

#include "schedule/loops/nest.hpp"
#include "schedule/schedule.hpp"

namespace pcc::schedule {

std::string to_string(const context& c, const expr& value);
std::string to_string(const context& c, const nest& n);
std::string to_string(const context& c, const choice& options);
std::string to_string(const kernel_schedule& all);

} // namespace pcc::schedule
