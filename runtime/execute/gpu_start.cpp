#include "execute/gpu_start.hpp"

#include "device/devices.hpp"
#include "device/disk_cache.hpp"
#include "support/background.hpp"
#include "support/failure.hpp"
#include "support/messages.hpp"

#include <cerrno>
#include <map>

namespace pcc::runtime {
namespace {

constexpr double driver_start = 0.5;

struct start_record {
  process_mutex mutex;
  std::map<std::uint64_t, bool> paid_before; ///< For the run's first kinds of launch.
  bool is_starting = false;
};

constinit std::atomic<double> total_gain = 0;
constinit std::atomic<bool> lacks_gpu = false, has_failed = false;

std::string key_of(std::uint64_t kind) { return concat("start\n", program_invocation_name, "\n", kind); }

/// If it does not open, the loops that would gain from it say why.
device* start_gpu() {
  device* gpu = automatic_gpu();
  lacks_gpu = gpu == nullptr;
  try {
    const device_visit visit;
    if (gpu != nullptr) gpu->open();
  } catch (const error&) {
    has_failed = true;
  }
  return gpu;
}

} // namespace

device* gpu_for(std::uint64_t kind, double gain) {
  constexpr double worth_a_look = 20e-6;
  constexpr std::size_t most_kinds = 16;
  if (device* open = open_automatic_gpu()) return open;
  if (gain <= 0 || has_finished_work()) return nullptr;
  if (has_failed) return automatic_gpu();
  auto& record = immortal<start_record>();
  std::unique_lock<std::mutex> lock(record.mutex);
  bool starts_now = gain > driver_start;
  if (gain > worth_a_look && record.paid_before.size() < most_kinds && !record.paid_before.contains(kind))
    starts_now |= record.paid_before[kind] = user_cache().load(key_of(kind)) == "1";
  const bool starts_later =
      !starts_now && (total_gain += gain) > driver_start && !std::exchange(record.is_starting, true);
  lock.unlock();
  if (starts_later) run_in_background(start_gpu);
  return starts_now ? start_gpu() : nullptr;
}

bool may_have_gpu() { return !lacks_gpu.load(std::memory_order_relaxed); }

void count_gain(double seconds) { total_gain += seconds; }

void remember_whether_gpu_paid() noexcept {
  record_failure_of([] {
    auto& record = immortal<start_record>();
    const bool paid = total_gain > driver_start && !open_devices().empty();
    const std::lock_guard lock(record.mutex);
    for (const auto& [kind, before] : record.paid_before)
      if (before != paid)
        user_cache().store(key_of(kind), concat(program_invocation_short_name, ": whether the GPU pays"),
                           paid ? "1" : "0");
  });
}

} // namespace pcc::runtime
