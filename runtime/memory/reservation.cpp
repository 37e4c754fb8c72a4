#include "memory/reservation.hpp"

#include "device/thread_state.hpp"
#include "memory/buffer_storage.hpp"
#include "memory/registry.hpp"

#include <thread>

namespace pcc::runtime {

bool evict_idle_data(device& target, std::span<storage* const> spared) {
  const auto buffers = all_buffers();
  std::vector<std::pair<std::uint64_t, storage*>> idle;
  const auto consider = [&](storage* each) {
    if (const std::uint64_t last = each->last_launch; last != 0 && std::ranges::find(spared, each) == spared.end())
      idle.emplace_back(last, each);
  };
  for (const auto& each : buffers) consider(each.get());
  for (const auto& each : this_thread().held.storages()) consider(each.get());
  std::ranges::sort(idle);
  return std::ranges::any_of(idle, [&](const auto& each) { return each.second->evict(target); });
}

bool reservation::acquire(device& target, std::span<const use> uses, bool insist) {
  target_ = &target;
  uses_ = uses;
  owners_.clear();
  for (const use& each : uses)
    if (const auto place = std::ranges::lower_bound(owners_, each.owner);
        place == owners_.end() || *place != each.owner)
      owners_.insert(place, each.owner);
  if (bytes() > target.memory.capacity()) return false;
  if (try_to_place()) return true;
  if (!insist) return false;

  const std::lock_guard one_at_a_time(target.shortage);
  while (true) {
    const bool others_running = target.short_stays > 0;
    if (try_to_place()) return true;
    if (evict_idle_data(target, owners_)) continue;
    if (!others_running && target.short_stays == 0) return try_to_place();
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

bool reservation::try_to_place() {
  ++target_->short_stays;
  staying_ = true;
  lock();
  const auto leave = [&] {
    // Nothing else could evict the empty copies of this launch's plain memory.
    for (storage* each : owners_)
      if (const replica* copy = each->replica_on(*target_); each->kind() == ownership::plain && copy != nullptr)
        each->drop_if_empty(*copy);
    end();
  };
  try {
    if (std::ranges::all_of(owners_, [&](storage* each) { return each->place_on(*target_) != nullptr; })) return true;
  } catch (...) {
    leave();
    throw;
  }
  leave();
  return false;
}

void reservation::lock() {
  for (storage* each : owners_) each->mutex.lock();
  locked_ = true;
}

void reservation::release() noexcept {
  if (std::exchange(locked_, false))
    for (storage* each : owners_) each->mutex.unlock();
}

void reservation::end() noexcept {
  release();
  if (std::exchange(staying_, false)) --target_->short_stays;
}

int reservation::prepare(bool batched, std::span<block* const> more) {
  touches_.clear();
  for (storage* each : owners_) {
    const bool writes = std::ranges::any_of(uses_, [&](const use& one) { return one.owner == each && one.writes; });
    touches_.push_back({&each->replica_on(*target_)->memory->history, writes});
  }
  for (block* each : more)
    if (each != nullptr) touches_.push_back({&each->history, true});
  const int queue = target_->queues.choose_queue(touches_, batched);
  for (storage* each : owners_) each->prepare(*each->replica_on(*target_), uses_, queue);
  return queue;
}

void reservation::commit(ticket work) {
  this_thread().work->add(*target_, work);
  for (storage* each : owners_) {
    each->last_launch.store(work.number, std::memory_order_relaxed);
    each->commit(*each->replica_on(*target_), uses_);
  }
  for (storage* each : owners_) each->refresh_views();
}

void reservation::abandon() {
  for (storage* each : owners_) each->abandon(*each->replica_on(*target_), uses_);
}

std::int64_t reservation::bytes() const {
  std::int64_t total = 0;
  for (const storage* each : owners_) total += each->bytes().size();
  return total;
}

} // namespace pcc::runtime
