// What has been learnt from a loop's indices, which holds until they are written.
#pragma once

#include "memory/access_region.hpp"

#include <pcc/detail/call.h>

#include <optional>

namespace pcc::runtime {

struct inspector_result {
  int sources = 0; ///< The flag of the arrays that were read for it.
  int subject = 0; ///< Tells apart the entries of one kernel that have the same flag.
  std::vector<range> answer;
};

/// The answer that an earlier call of the kernel got from the same scalars and data.
std::optional<std::vector<range>> recall(const pcc_call& call, int sources, int subject = 0);

/// Follows the launch that touched `regions`.
void remember(const pcc_call& call, std::span<const access_region> regions, const inspector_result& found);

} // namespace pcc::runtime
