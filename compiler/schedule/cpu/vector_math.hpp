// Math functions for all lanes of a host task at once.
#pragma once

#include "schedule/loops/lanes.hpp"

namespace pcc::schedule {

/// Whether `body` calls a function that the runtime has in a form for arrays.
bool has_vector_math(const context& c, const block& body);

/// Rules that hand such calls to the runtime. `group` has one axis, and must outlive them.
lane_rules vector_math(const context& c, lanes& group);

} // namespace pcc::schedule
