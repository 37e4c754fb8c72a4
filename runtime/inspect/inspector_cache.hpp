// What has been learnt from a loop's indices, which holds until they are written.
#pragma once

#include "support/ranges.hpp"

#include <pcc/abi.h>

#include <optional>

namespace pcc::runtime {

struct loop;

struct cached_inspection {
  int sources = 0; ///< The flag of the arrays that were read for it.
  int subject = 0; ///< Tells apart the entries of one kernel that have the same flag.
  std::vector<range> answer;
};

/// The answer that an earlier call of the kernel got from the same scalars and data.
std::optional<std::vector<range>> recall(const pcc_call& call, int sources, int subject = 0);

/// Follows a launch.
void cache_inspections(const loop& work);

} // namespace pcc::runtime
