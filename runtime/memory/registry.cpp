#include "memory/registry.hpp"

#include "device/thread_state.hpp"
#include "memory/buffer_storage.hpp"
#include "support/messages.hpp"

#include <limits>
#include <map>

namespace pcc::runtime {
namespace {

struct registry {
  process_mutex mutex;
  std::map<std::int64_t, std::shared_ptr<buffer_storage>> by_end;

  [[nodiscard]] std::shared_ptr<buffer_storage> find(range bytes) const {
    const auto found = by_end.upper_bound(bytes.low);
    return found != by_end.end() && found->second->bytes().overlaps(bytes) ? found->second : nullptr;
  }
};

// No buffer has ever lain outside these. Most scalars do, and need no lock.
std::atomic<std::int64_t> lowest = std::numeric_limits<std::int64_t>::max(), highest = 0;

} // namespace

void register_buffer(const std::shared_ptr<buffer_storage>& added) {
  auto& known = immortal<registry>();
  const range bytes = added->bytes();
  const std::lock_guard lock(known.mutex);
  if (const auto other = known.find(bytes))
    throw error(concat("cannot wrap ", bytes.size(), " bytes: they overlap a buffer that ",
                       other->kind() == ownership::owned ? "owns" : "already wraps", " ",
                       bytes.clipped(other->bytes()).size(), " of them; use a slice of that buffer"));
  known.by_end.emplace(bytes.high, added);
  lowest = std::min(lowest.load(), bytes.low);
  highest = std::max(highest.load(), bytes.high);
}

void unregister_buffer(const buffer_storage& removed) noexcept {
  auto& known = immortal<registry>();
  const std::lock_guard lock(known.mutex);
  const auto found = known.by_end.find(removed.bytes().high);
  if (found != known.by_end.end() && found->second.get() == &removed) known.by_end.erase(found);
}

bool may_be_in_buffer(range bytes) {
  return bytes.overlaps({lowest.load(std::memory_order_relaxed), highest.load(std::memory_order_relaxed)});
}

std::shared_ptr<buffer_storage> find_buffer(range bytes) {
  if (!may_be_in_buffer(bytes)) return {};
  auto& known = immortal<registry>();
  std::unique_lock lock(known.mutex);
  std::shared_ptr<buffer_storage> found = known.find(bytes);
  lock.unlock();
  const job* task = this_thread().running;
  return found && task != nullptr && task->has_on_host(*found) ? nullptr : found;
}

std::vector<std::shared_ptr<buffer_storage>> all_buffers() {
  auto& known = immortal<registry>();
  const std::lock_guard lock(known.mutex);
  std::vector<std::shared_ptr<buffer_storage>> all;
  all.reserve(known.by_end.size());
  for (const auto& entry : known.by_end) all.push_back(entry.second);
  return all;
}

} // namespace pcc::runtime
