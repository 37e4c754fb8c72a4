// No single loop pays for moving its data, so data goes to the GPU on credit. Each storage keeps an account of what its
// loops have saved there and what moving it has cost. Where that runs into debt, the loops go back to the host.
#include "execute/placement.hpp"

#include "backends/cpu/cpu.hpp"
#include "device/devices.hpp"
#include "execute/device_run.hpp"
#include "execute/gpu_start.hpp"
#include "execute/kernel_record.hpp"
#include "memory/registry.hpp"

#include <cmath>

namespace pcc::runtime {
namespace {

// Rough rates, in bytes or operations a second, and latencies in seconds. Only their orders of magnitude matter.
constexpr double core_bandwidth = 10e9, host_bandwidth = 80e9;
constexpr double lane_operations = 0.5e9, unit_bandwidth = 15e9, usual_units = 100;
constexpr double link_bandwidth = 25e9, launch_latency = 4e-6, copy_latency = 8e-6, compilation = 0.3;
/// Data that stays on the device is there for later loops too, so one loop bears only a part of its upload.
constexpr double expected_reuse = 16;
/// In moves of the data: how far its account may fall before that counts, and how high it may rise.
constexpr double credit = 3, most_savings = 8;

constinit std::atomic<int> builds_under_way = 0;

double seconds_to_stream(double bytes) { return bytes / std::min(cpu::threads() * core_bandwidth, host_bandwidth); }

/// The host's threads copy the bytes through pinned memory.
double seconds_to_move(std::int64_t bytes) {
  return bytes == 0 ? 0 : copy_latency + double(bytes) / link_bandwidth + seconds_to_stream(double(bytes));
}

double seconds_on_cpu(double operations, double bytes) {
  return std::max(operations / operations_a_second(nullptr), seconds_to_stream(bytes));
}

std::uint64_t kind_of(const pcc_call& call, double gain) { return mix(call.kernel->id, std::ilogb(gain)); }

/// What a GPU saves once the data that can stay is there. A null `gpu` stands for a usual one.
double steady_gain(const loop& work, const device* gpu) {
  const auto bytes = static_cast<double>(work.bytes_touched());
  const double operations = work.call.operations;
  // A loop with few iterations cannot fill a GPU, unless it has inner loops to spread.
  double points = static_cast<double>(work.call.scalars[1] - work.call.scalars[0]), copies = 0;
  for (const access_region& each : work.touched.regions) {
    points = std::max(points, double(each.where.bytes()) / std::max(work.call.arrays[each.array].element, 1));
    std::int64_t copied = each.owner == nullptr ? each.where.bytes() : 0;
    if (each.owner != nullptr && each.owner->has_unwatched_bytes()) {
      const std::lock_guard lock(each.owner->mutex);
      copied = std::min(each.where.bytes(), (each.owner->unwatched() & each.where.hull()).bytes());
    }
    copies += ((each.reads ? 1 : 0) + (each.writes ? 1 : 0)) * seconds_to_move(copied);
  }
  const double units = gpu != nullptr ? gpu->backend->properties.compute_units : usual_units;
  const double on_gpu = launch_latency + (work.kernel().result_count > 0 ? copy_latency : 0) + copies +
                        std::max(operations / std::min(units * unit_operations, points * lane_operations),
                                 bytes / (units * unit_bandwidth));
  return seconds_on_cpu(operations, bytes) - on_gpu;
}

/// The storages of one loop, which share their accounts in proportion to their sizes.
class joint_account {
public:
  joint_account(const loop& work, const device& gpu, std::vector<storage*>& owners) : owners_(owners) {
    owners_.clear();
    for (const access_region& each : work.touched.regions) {
      if (each.owner == nullptr) continue;
      const std::lock_guard lock(each.owner->mutex);
      to_host += seconds_to_move(each.owner->missing_bytes(nullptr, each));
      to_device += seconds_to_move(each.owner->missing_bytes(&gpu, each));
      if (std::ranges::find(owners_, each.owner) == owners_.end()) enter(*each.owner);
    }
  }

  [[nodiscard]] double debt() const { return std::max(0.0, -balance_ - credit * one_move_); }
  [[nodiscard]] bool is_in_credit() const { return balance_ > 0; }

  /// Each time that the loops have had to leave the GPU, they take longer to earn their way back.
  void settle(double gain, bool on_gpu) {
    constexpr double most_patience = 4096;
    const bool leaves = !on_gpu && debt() > 0;
    const double earned = on_gpu ? gain : std::max(gain, 0.0) / patience_;
    const double balance = std::min(balance_ + earned, most_savings * one_move_);
    for (storage* each : owners_) {
      const std::lock_guard lock(each->mutex);
      placement_history& history = each->history;
      history.lean = balance * seconds_to_move(each->bytes().size()) / one_move_;
      if (leaves && !history.has_left) history.patience = std::min(4 * patience_, most_patience);
      if (leaves || on_gpu) history.has_left = leaves;
    }
    count_gain((on_gpu ? gain : 0) - charges_);
  }

  double to_host = 0, to_device = 0; ///< What this launch would have to move first.

private:
  void enter(storage& data) {
    owners_.push_back(&data);
    placement_history& history = data.history;
    const double charge = seconds_to_move(data.traffic() - std::exchange(history.charged_bytes, data.traffic()));
    charges_ += charge;
    balance_ += history.lean -= charge;
    one_move_ += seconds_to_move(data.bytes().size());
    patience_ = std::max(patience_, history.patience);
  }

  std::vector<storage*>& owners_;
  double balance_ = 0, charges_ = 0, one_move_ = 0, patience_ = 1;
};

/// Returns true if there is nothing to wait for. The launch itself reports a kernel that cannot be built.
bool build_ahead(const loop& work, device& gpu, workspace& space) try {
  std::atomic<bool>& is_built = record_of(work.kernel()).is_built_for_gpu;
  if (is_built) return true;
  const device_visit visit;
  gpu.open();
  return is_built = device_run(work, gpu, space).first_variant().build_ahead(builds_under_way);
} catch (const error&) {
  return true;
}

} // namespace

bool has_gpu_for(const pcc_call& call, double bytes) {
  const double gain = seconds_on_cpu(call.operations, bytes) - launch_latency - copy_latency;
  return may_have_gpu() && gain > 0 && gpu_for(kind_of(call, gain), gain) != nullptr;
}

device* place_algorithm(range data, double operations, double launches) {
  if (!may_have_gpu()) return nullptr;
  const double gain = operations / operations_a_second(nullptr) - operations / (usual_units * unit_operations) -
                      launches * launch_latency;
  const double round_trip = 2 * seconds_to_move(data.size());
  device* gpu = gpu_for(mix(0, std::ilogb(operations)), gain - round_trip);
  if (gpu == nullptr || gain > round_trip) return gpu;
  const std::shared_ptr<storage> owner = find_storage(data);
  if (!owner) return nullptr;
  const std::lock_guard lock(owner->mutex);
  return owner->sole_holder(data) == gpu && gain + round_trip > 0 ? gpu : nullptr;
}

device* place_automatically(const loop& work, workspace& space) {
  if (!may_have_gpu()) return nullptr;
  device* gpu = open_automatic_gpu();
  const double gain = steady_gain(work, gpu);
  if (gpu == nullptr) gpu = gpu_for(kind_of(work.call, gain), gain);
  if (gpu == nullptr) return nullptr;

  joint_account account(work, *gpu, space.owners);
  const double advantage = gain + account.to_host - account.to_device / expected_reuse - account.debt();
  // The small loops on data that is about to move need their kernels too.
  const bool is_built = (advantage > 0 || account.is_in_credit()) && build_ahead(work, *gpu, space);
  // While kernels are missing, data that moved would have to come back for them.
  const bool is_early = !is_built || (builds_under_way > 0 && account.to_device > account.to_host);
  const bool on_gpu = advantage > (is_early ? compilation : 0);
  if (advantage > 0 && !on_gpu) count_gain(gain);
  account.settle(gain, on_gpu);
  return on_gpu ? gpu : nullptr;
}

} // namespace pcc::runtime
