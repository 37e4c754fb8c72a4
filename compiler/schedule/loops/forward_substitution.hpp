// Forward substitution of thread arrays: a row of temporaries that one loop fills and the next ones read.
#pragma once

#include "schedule/loops/distribute.hpp"

namespace pcc::schedule {

/// Computes each element of such a row where it is read, so that the loops around it can become axes. Nothing if a
/// thread array would be left.
std::optional<phases> substitute_thread_arrays(const context& c, const nest& n);

} // namespace pcc::schedule
