// Running a loop on the host's threads.
#pragma once

#include "execute/loop.hpp"

namespace pcc::runtime {

/// Makes the host's copy of any memory current. `flags` holds PCC_READS, PCC_WRITES or both.
void use_host_bytes(range bytes, int flags);

/// For code that may reach any buffer whose address the program has.
void bring_exposed_memory_to_host();

/// Gives the host current copies of all that the loop touches, and makes them the only ones of what it writes.
void bring_to_host(const loop& work);

void run_on_host(const loop& work, workspace& space);

} // namespace pcc::runtime
