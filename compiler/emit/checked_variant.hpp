// The variant of a kernel that checking mode runs.
#pragma once

#include "schedule/loops/context.hpp"

#include <pcc/detail/loop_table.hpp>

namespace pcc::emit {

struct checked_code {
  table::checked_variant table;
  std::string function = "0"; ///< a pcc_check, which is null if the table has the program
  std::string text;           ///< its definition
};

/// A variant is interpreted, which costs the host compiler nothing. A short one that `is_needed` for every launch in
/// checking mode is compiled instead, which costs little and runs three times as fast. `name` is that of the pcc_check.
checked_code checked_variant_of(schedule::context& c, const std::string& name, bool is_needed);

} // namespace pcc::emit
