#include "device/pool.hpp"

#include "support/failure.hpp"
#include "support/statistics.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

namespace pcc::runtime {
namespace {

constexpr std::int64_t mebibyte = 1 << 20, small_block = 4 * mebibyte;

std::int64_t power_of_two_above(std::int64_t bytes) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(bytes)));
}

/// Few enough sizes that blocks are reused, and close enough that little is wasted.
std::int64_t size_class(std::int64_t bytes) {
  const std::int64_t step = std::clamp<std::int64_t>(power_of_two_above(bytes) / 8, 512, 16 * mebibyte);
  return (bytes + step - 1) / step * step;
}

} // namespace

void return_to_pool::operator()(block* used) const noexcept {
  if (used->is_shared) return home->stop_sharing(std::unique_ptr<block>(used));
  count_live_bytes(-used->charge);
  const std::lock_guard lock(home->mutex_);
  home->charged_ -= std::exchange(used->charge, 0);
  home->free_bytes_ += used->size;
  home->shelves_[used->size].emplace_back(used);
}

std::unique_ptr<block> pool::remove(shelf& from, std::size_t index) {
  std::unique_ptr<block> taken = std::move(from[index]);
  from.erase(from.begin() + index);
  free_bytes_ -= taken->size;
  return taken;
}

void pool::stop_sharing(std::unique_ptr<block> used) noexcept {
  // After a fork the mapping is the parent's.
  if (!queues_.is_reachable()) std::ignore = used->allocation.release();
  else record_failure_of([&] { queues_.wait(used->history); });
}

std::int64_t device_pool::capacity() const {
  // The driver needs some for itself, and OpenCL reports a shortage only when the memory is first used.
  return std::min<std::int64_t>(limit_, backend_.properties.memory / 16 * 15);
}

std::int64_t device_pool::free_capacity() {
  const std::lock_guard lock(mutex_);
  return capacity() - charged_;
}

pooled device_pool::take(std::int64_t bytes, std::int64_t charge) {
  const std::int64_t size = std::max(bytes, std::min(size_class(bytes), backend_.largest_allocation));
  const std::lock_guard lock(mutex_);
  if (charged_ + charge > capacity() || size > backend_.largest_allocation) return nullptr;
  peak_ = std::max(peak_, charged_ + charge);
  // A small request takes a larger block, or else each size would come to keep as many as it ever needed at once.
  const auto end = shelves_.upper_bound(size <= small_block ? 4 * size : size);
  const auto found =
      std::find_if(shelves_.lower_bound(size), end, [](const auto& each) { return !each.second.empty(); });
  const bool reusable = found != end;
  std::unique_ptr<block> taken = reusable ? remove(found->second, found->second.size() - 1) : allocate(size);
  if (!taken) return nullptr;
  charged_ += taken->charge = charge;
  count_live_bytes(charge);
  return lend(std::move(taken));
}

pooled device_pool::share(range bytes) {
  std::unique_ptr<memory> made = backend_.share(pointer_to(bytes.low), bytes.size());
  return made ? lend(std::make_unique<block>(block{.allocation = std::move(made), .is_shared = true})) : nullptr;
}

std::unique_ptr<block> device_pool::allocate(std::int64_t size) {
  trim(std::min(std::max(peak_, 256 * mebibyte), capacity() - charged_ - size));
  std::unique_ptr<memory> made = backend_.allocate(size);
  if (!made && free_bytes_ > 0) {
    trim(0);
    made = backend_.allocate(size);
  }
  return made ? std::make_unique<block>(std::move(made), size) : nullptr;
}

void device_pool::trim(std::int64_t keep_bytes) {
  for (auto largest = shelves_.rbegin(); largest != shelves_.rend(); ++largest)
    for (shelf& blocks = largest->second; !blocks.empty() && free_bytes_ > keep_bytes;) {
      queues_.wait(blocks.back()->history);
      remove(blocks, blocks.size() - 1);
    }
}

pooled pinned_pool::take(std::int64_t bytes) {
  const std::int64_t size = power_of_two_above(std::max<std::int64_t>(bytes, 4096));
  const std::size_t most_in_flight = size < mebibyte ? 16 : 4;
  queues_.check_reachable(); // A driver may wait for threads that a fork has left behind.
  pooled taken;
  {
    const std::lock_guard lock(mutex_);
    shelf& blocks = shelves_[size];
    const auto idle = std::ranges::find_if(blocks, [&](const auto& each) { return queues_.is_idle(each->history); });
    if (idle != blocks.end()) return lend(remove(blocks, idle - blocks.begin()));
    if (blocks.size() >= most_in_flight) taken = lend(remove(blocks, 0));
  }
  if (!taken) return lend(std::make_unique<block>(backend_.allocate_pinned(size), size));
  queues_.wait(taken->history);
  return taken;
}

} // namespace pcc::runtime
