#include "inspect/shadow_array.hpp"

#include "device/devices.hpp"
#include "memory/registry.hpp"
#include "support/process.hpp"

namespace pcc::runtime {

struct shadow_array::spare_list {
  process_mutex mutex;
  std::vector<entry> entries;
};

shadow_array::shadow_array(const device* home, role purpose, std::int64_t bytes, density used)
    : kept_{home, purpose}, used_(used) {
  if (bytes == 0) return;
  auto& spare = immortal<spare_list>();
  {
    const std::lock_guard lock(spare.mutex);
    const auto found = std::ranges::find_if(
        spare.entries, [&](const entry& each) { return each.home == home && each.purpose == purpose; });
    if (found != spare.entries.end()) kept_ = std::move(*found), spare.entries.erase(found);
  }
  if (!kept_.data || kept_.data->bytes().size() < bytes) allocate(bytes);
}

shadow_array::~shadow_array() {
  constexpr std::int64_t most_on_host = 256 << 20;
  const std::int64_t most = kept_.home != nullptr ? kept_.home->memory.capacity() / 16 : most_on_host;
  if (kept_.data && kept_.data->bytes().size() > most) release(kept_);
  if (!kept_.data) return;
  auto& spare = immortal<spare_list>();
  const std::lock_guard lock(spare.mutex);
  spare.entries.push_back(std::move(kept_));
}

std::uint32_t shadow_array::take_ranks(std::int64_t count, int bits) {
  const std::int64_t ranks = std::int64_t{1} << (32 - bits);
  if (count + 2 > ranks) return 0;
  const auto first = [&] { return (kept_.unused_mark >> bits) + 1; };
  if (first() + count > ranks) allocate(kept_.data->bytes().size());
  const std::int64_t taken = first();
  kept_.unused_mark = (taken + count) << bits;
  return static_cast<std::uint32_t>(taken);
}

void shadow_array::drop_spare() {
  auto& spare = immortal<spare_list>();
  std::vector<entry> dropped;
  {
    const std::lock_guard lock(spare.mutex);
    dropped.swap(spare.entries);
  }
  for (entry& each : dropped) release(each);
}

void shadow_array::allocate(std::int64_t bytes) {
  release(kept_);
  kept_.data = allocate_zeros(bytes, 1, used_);
  kept_.unused_mark = 1;
}

void shadow_array::release(entry& old) {
  if (const auto data = std::exchange(old.data, nullptr)) remove_allocation(data->bytes().low, false);
}

} // namespace pcc::runtime
