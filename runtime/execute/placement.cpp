#include "execute/placement.hpp"

#include "backends/cpu/cpu.hpp"
#include "device/thread_state.hpp"

namespace pcc::runtime {
namespace {

// Rough rates, in bytes or operations a second, and latencies in seconds. Only their orders of magnitude matter.
constexpr double core_operations = 4e9, core_bandwidth = 10e9, host_bandwidth = 80e9;
constexpr double unit_operations = 100e9, lane_operations = 0.5e9, unit_bandwidth = 15e9;
constexpr double link_bandwidth = 25e9, launch_latency = 4e-6, copy_latency = 8e-6;
/// Data that stays on the device is there for later loops too, so one loop bears only a part of its upload.
constexpr double expected_reuse = 16;

double seconds_to_stream(double bytes) { return bytes / std::min(cpu::threads() * core_bandwidth, host_bandwidth); }

/// The host's threads copy the bytes through pinned memory.
double seconds_to_move(std::int64_t bytes) {
  return bytes == 0 ? 0 : copy_latency + double(bytes) / link_bandwidth + seconds_to_stream(double(bytes));
}

struct transfers {
  double to_host = 0, to_device = 0;
};

transfers transfer_times(const loop& work, const device* gpu) {
  const thread_state& thread = this_thread();
  transfers times;
  for (const use& each : work.touched.uses) {
    use probe = each;
    if (probe.owner == nullptr) probe.owner = thread.held.find(each.where.hull());
    if (probe.owner != nullptr) {
      const std::lock_guard lock(probe.owner->mutex);
      times.to_host += seconds_to_move(probe.owner->missing_bytes(nullptr, probe));
      if (gpu == nullptr) continue;
      if (!probe.owner->has_views()) {
        times.to_device += seconds_to_move(probe.owner->missing_bytes(gpu, probe)) / expected_reuse;
        continue;
      }
    }
    const double moves = (each.reads ? 1 : 0) + (each.writes ? 1 : 0);
    times.to_device +=
        moves * seconds_to_move(each.where.bytes()) / (thread.holding && !probe.owner ? expected_reuse : 1);
  }
  return times;
}

} // namespace

double operations_a_second(const device* on) {
  if (on == nullptr) return cpu::threads() * core_operations;
  const pcc::device& properties = on->backend->properties;
  return properties.compute_units * (properties.is_gpu ? unit_operations : core_operations);
}

device* place_automatically(const loop& work) {
  const auto bytes = static_cast<double>(work.bytes_touched());
  const double operations = work.call.operations;
  const double on_cpu = std::max(operations / operations_a_second(nullptr), seconds_to_stream(bytes));
  // A loop that no GPU could win, however fast, loads no driver.
  if (const transfers least = transfer_times(work, nullptr);
      on_cpu + least.to_host < 2 * launch_latency + least.to_device)
    return nullptr;
  device* gpu = automatic_gpu();
  if (gpu == nullptr) return nullptr;

  // A loop with few iterations cannot fill a GPU, unless it has inner loops to spread.
  double points = static_cast<double>(work.call.scalars[1] - work.call.scalars[0]);
  for (const use& each : work.touched.uses)
    points = std::max(points, double(each.where.bytes()) / std::max(work.call.arrays[each.array].element, 1));
  const double units = gpu->backend->properties.compute_units;
  const double on_gpu = launch_latency + (work.kernel().result_count > 0 ? copy_latency : 0) +
                        std::max(operations / std::min(operations_a_second(gpu), points * lane_operations),
                                 bytes / (units * unit_bandwidth));
  const transfers moves = transfer_times(work, gpu);
  return on_gpu + moves.to_device < on_cpu + moves.to_host ? gpu : nullptr;
}

} // namespace pcc::runtime
