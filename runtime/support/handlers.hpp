#pragma once

namespace pcc::runtime {

/// Whether a function that has called `entry`, directly or not, may catch an exception. If none does, a throw ends the
/// program, and nothing that it leaves behind is seen. `entry` must be running on this thread.
bool may_be_caught_outside(const void* entry);

} // namespace pcc::runtime
