// Plain memory that stays on a device between the launches of one thread.
#pragma once

#include "execute/loop.hpp"

namespace pcc::runtime {

/// Follows a launch: gives back to the host what it has claimed, and the arrays that are never held.
void honour_claims(const loop& work);

} // namespace pcc::runtime
