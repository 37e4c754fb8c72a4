// Whether this process lets the runtime watch its memory. That is settled when libpcc is loaded.
#pragma once

namespace pcc::runtime {

/// Whether pages may be guarded.
bool is_tracking();

/// Whether a checker would report reading the bytes between two allocations.
bool has_guard_zones();

/// A large array is about to be copied for one launch. Says why, once, if the user could not know.
void explain_lack_of_tracking();
void warn_of_untracked_array();

/// Comes before the runtime starts CUDA, for the libraries that the program loads later.
void notice_cuda();
/// Hooks the calls of libraries that have been loaded since the last call.
void notice_new_libraries();

} // namespace pcc::runtime
