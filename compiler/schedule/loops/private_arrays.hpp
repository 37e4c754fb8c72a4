// Thread arrays that are too large for a stack.
#pragma once

#include "schedule/loops/context.hpp"

namespace pcc::schedule {

/// Moves the largest thread arrays of `body` to the scratch memory, until the rest fit in `most_bytes`. Returns the
/// bytes that each worker needs there, as a launch constant. With a count of `workers`, their elements are interleaved
/// where that is possible.
expr move_to_scratch(const context& c, block& body, std::int64_t most_bytes, const expr& worker,
                     const expr& workers = nullptr);

} // namespace pcc::schedule
