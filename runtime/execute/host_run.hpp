// Running a loop on the host's threads.
#pragma once

#include "execute/loop.hpp"

namespace pcc::runtime {

/// Gives the host current copies of all that the loop touches, and makes them the only ones of what it writes.
void bring_to_host(const loop& work);

void run_on_host(const loop& work, workspace& space);

/// The same for a kernel that does not count as one of the program's launches.
void run_steps_on_host(const loop& work, workspace& space);

} // namespace pcc::runtime
