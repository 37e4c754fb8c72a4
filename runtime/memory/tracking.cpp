#include "memory/tracking.hpp"

#include "support/messages.hpp"

namespace pcc::runtime {

void explain_lack_of_tracking() {
  if (tracking.obstacle.load(std::memory_order_relaxed) == nullptr) return;
  if (const char* reason = tracking.obstacle.exchange(nullptr))
    warn(concat("plain memory is copied at each launch, since ", reason,
                is_tracking() ? "; pcc::wrap keeps an array on the device" : ""));
}

void warn_of_untracked_array() {
  if (is_first_warning(topic::tracking))
    warn("some arrays are copied at each launch, since their pages cannot be protected; vm.max_map_count may be too "
         "low");
}

} // namespace pcc::runtime
