// The variant of a kernel that checking mode runs.
#pragma once

#include "schedule/loops/context.hpp"

#include <pcc/detail/loop_table.hpp>

namespace pcc::emit {

table::checked_variant checked_variant_of(schedule::context& c);

} // namespace pcc::emit
