// Whether this process lets the runtime watch its memory. That is settled when libpcc is loaded.
#pragma once

#include <atomic>

namespace pcc::runtime {

struct tracking_state {
  bool is_on = false, has_guard_zones = false;
  std::atomic<const char*> obstacle = nullptr; ///< Why plain memory is copied, until the user has been told.
};
/// `start_tracking` fills it in.
inline constinit tracking_state tracking;

/// Whether pages may be guarded.
inline bool is_tracking() { return tracking.is_on; }

/// Whether a checker would report reading the bytes between two allocations.
inline bool has_guard_zones() { return tracking.has_guard_zones; }

/// A large array is about to be copied for one launch. Says why, once, if the user could not know.
void explain_lack_of_tracking();
void warn_of_untracked_array();

} // namespace pcc::runtime
