// The host's accesses to pages that are closed or read-only.
#pragma once

#include <csignal>

namespace pcc::runtime {

/// Comes before any page is protected. False if faults cannot be caught.
bool catch_faults();

/// Whether the calling thread is the one that fetches for them.
bool is_serving_faults();

/// Pages that a thread may just have faulted on are no longer tracked, and are open.
void note_released_pages();

/// Stands in for `sigaction(SIGSEGV, ...)`. The program's handler gets the faults that are not pcc's.
int set_fault_action(const struct sigaction* action, struct sigaction* previous);

/// Null unless `sigaction` is hooked.
inline int (*unhooked_sigaction)(int, const struct sigaction*, struct sigaction*) = nullptr;

} // namespace pcc::runtime
