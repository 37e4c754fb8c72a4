#include "memory/reservation.hpp"

#include "device/thread_state.hpp"
#include "memory/registry.hpp"

#include <thread>

namespace pcc::runtime {

bool evict_idle_data(device& target, std::span<storage* const> spared) {
  const auto all = all_storages();
  std::vector<std::pair<std::uint64_t, storage*>> idle;
  for (const auto& each : all)
    if (const std::uint64_t last = each->last_launch;
        last != 0 && std::ranges::find(spared, each.get()) == spared.end())
      idle.emplace_back(last, each.get());
  std::ranges::sort(idle);
  return std::ranges::any_of(idle, [&](const auto& each) {
    const std::lock_guard lock(each.second->mutex);
    return each.second->evict(target);
  });
}

bool reservation::acquire(device& target, std::span<const access_region> regions, bool insist) {
  target_ = &target;
  regions_ = regions;
  owners_.clear();
  for (const access_region& each : regions)
    if (const auto place = std::ranges::lower_bound(owners_, each.owner);
        place == owners_.end() || *place != each.owner)
      owners_.insert(place, each.owner);
  if (bytes() > target.memory.capacity()) return false;
  if (try_to_place(true)) return true;
  if (!insist) return false;

  const std::lock_guard one_at_a_time(target.shortage);
  while (true) {
    const bool others_running = target.short_stays > 0;
    if (try_to_place(true)) return true;
    if (evict_idle_data(target, owners_)) continue;
    if (!others_running && target.short_stays == 0) return try_to_place(true) || try_to_place(false);
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
}

range reservation::needed_of(const storage* owner) const {
  range needed;
  for (const access_region& each : regions_)
    if (each.owner == owner) needed = needed.joined(each.where.hull());
  return needed;
}

bool reservation::try_to_place(bool generous) {
  ++target_->short_stays;
  staying_ = true;
  lock();
  const auto leave = [&] {
    for (storage* each : owners_)
      if (const replica* copy = each->replica_on(*target_); copy != nullptr && each->pins == 0 && !copy->is_in_place())
        each->drop_if_empty(*copy);
    end();
  };
  try {
    // Copies that are larger than this launch needs make room for the others.
    for (storage* each : generous ? std::span<storage*>() : owners_)
      if (const replica* copy = each->replica_on(*target_); copy != nullptr && copy->extent != needed_of(each))
        each->evict(*target_);
    const auto place = [&](storage* each) { return each->place_on(*target_, needed_of(each), generous) != nullptr; };
    if (std::ranges::all_of(owners_, place)) return true;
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
    const bool writes =
        std::ranges::any_of(regions_, [&](const access_region& one) { return one.owner == each && one.writes; });
    touches_.push_back({&each->replica_on(*target_)->memory->history, writes});
  }
  for (block* each : more)
    if (each != nullptr) touches_.push_back({&each->history, true});
  const int queue = target_->queues.choose_queue(touches_, batched);
  for (storage* each : owners_) each->prepare(*each->replica_on(*target_), regions_, queue);
  return queue;
}

void reservation::commit(ticket work, const std::string* place) {
  thread_state& thread = this_thread();
  thread.work->add(*target_, work);
  if (std::ranges::any_of(owners_, [](const storage* each) { return each->kind() != ownership::buffer; }))
    thread.unseen.add(*target_, work, place);
  for (storage* each : owners_) {
    each->last_launch.store(work.number, std::memory_order_relaxed);
    each->commit(*each->replica_on(*target_), regions_, {place, profiled_loop()});
  }
}

void reservation::refresh() {
  std::exception_ptr first_failure;
  for (storage* each : owners_) {
    if (!each->has_unwatched_bytes()) continue;
    const std::lock_guard lock(each->mutex);
    try {
      each->refresh();
    } catch (const error&) {
      if (!first_failure) first_failure = std::current_exception();
    }
  }
  if (first_failure) std::rethrow_exception(first_failure);
}

void reservation::abandon() {
  for (storage* each : owners_) each->abandon(*each->replica_on(*target_), regions_);
}

std::int64_t reservation::bytes() const {
  std::int64_t total = 0;
  for (const storage* each : owners_) total += needed_of(each).size();
  return total;
}

} // namespace pcc::runtime
