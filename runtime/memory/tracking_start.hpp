// Deciding whether this process can be tracked, and installing the hooks that tracking needs.
#pragma once

namespace pcc::runtime {

/// Called when libpcc is loaded.
void start_tracking();
/// Hooks the calls of libraries that have been loaded since the last call.
void notice_new_libraries();

} // namespace pcc::runtime
