// Offsets in terms of the indices of loops, which is how the schedules read them.
#pragma once

#include "schedule/loops/usage.hpp"

namespace pcc::schedule {

/// Where an offset names a variable that is only a sum or a product of others, such as `row_start + k`, writes that
/// out.
void spell_out_offsets(block& body);

} // namespace pcc::schedule
