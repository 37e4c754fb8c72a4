// The host's accesses to pages that are closed or read-only.
#pragma once

#include "support/ranges.hpp"

#include <csignal>

namespace pcc::runtime {

enum class access_kind { read, write, atomic };

/// Whoever protects pages. Both are called for faults that may be the program's own.
struct fault_resolver {
  bool (*may_own)(range page) = nullptr;                                             ///< Called in the signal handler.
  bool (*resolve)(std::int64_t address, access_kind kind, bool is_repeat) = nullptr; ///< False if the page is not its.
};
/// Comes before `catch_faults`.
void set_fault_resolver(fault_resolver resolver);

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
