#include "execute/kernel_record.hpp"

#include "device/programs.hpp"
#include "memory/tracking_start.hpp"
#include "support/messages.hpp"
#include "support/process.hpp"
#include "support/ranges.hpp"

namespace pcc::runtime {

kernel_record& record_of(const pcc_kernel& kernel) {
  using table = std::unordered_map<std::uint64_t, kernel_record>;
  struct records {
    process_mutex mutex;
    table all;
    std::array<std::atomic<table::value_type*>, 512> recent{}; ///< By key. They spare most launches the lock.
  };
  auto& known = immortal<records>();
  const std::uint64_t key = mix(mix(kernel.id, kernel.line), address_of(kernel.file));
  std::atomic<table::value_type*>& recent = known.recent[key % known.recent.size()];
  if (auto* last = recent.load(std::memory_order_acquire); last != nullptr && last->first == key) return last->second;
  const std::lock_guard lock(known.mutex);
  const auto [found, is_new] = known.all.try_emplace(key);
  if (is_new) found->second.place = location(kernel);
  if (is_new) notice_new_libraries();
  recent.store(&*found, std::memory_order_release);
  return found->second;
}

} // namespace pcc::runtime
