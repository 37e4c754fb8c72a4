// The devices of this process, and the choice among them.
#pragma once

#include "device/pool.hpp"
#include "device/tuning.hpp"

#include <chrono>

namespace pcc::runtime {

inline constexpr int most_devices = 32;

/// A device with its own memory. The CPU is none: where a `device*` may be null, null stands for it.
struct device {
  device(std::unique_ptr<driver> found, int number) : backend(std::move(found)), index(number) {}

  [[nodiscard]] const std::string& id() const { return backend->properties.id; }
  [[nodiscard]] std::string_view backend_name() const { return std::string_view(id()).substr(0, id().find(':')); }
  /// Comes before any use of the queues. Throws pcc::error if the device cannot be used.
  void open();

  const std::unique_ptr<driver> backend;
  const int index;
  timeline queues{*backend};
  device_pool memory{*backend, queues};
  pinned_pool pinned{*backend, queues};
  program_cache programs{*backend};
  tuner tuning{[this] { return backend->identity(); }};

  std::mutex shortage;              ///< Held while making room.
  std::atomic<int> short_stays = 0; ///< Launches that will give memory back when they return.
  std::atomic<bool> is_open = false;

private:
  std::mutex opening_;
  std::string refusal_; ///< Why it last failed to open.
  std::chrono::steady_clock::time_point next_attempt_;
};

struct backend_report {
  std::string name;
  std::vector<device*> devices;
  std::string absence; ///< Why it has none.
};

/// Loads every driver.
std::vector<backend_report> all_backends();
/// Whether a driver has been loaded and has given a device.
bool has_found_devices();
std::vector<device*> open_devices();
device& device_at(int index);
/// Adds a device that no back end lists, named `backend_name:index`.
device& add_device(const std::string& backend_name, std::unique_ptr<driver> found);

/// Devices that share each loop, from the slowest to the fastest. The CPU comes first.
using device_team = std::vector<device*>;

/// Takes what PCC_DEVICE takes, and gives a device's index, a team's number or a `detail::placement`. Throws
/// pcc::error.
int find_placement(const std::string& id);
/// Null unless the placement is a team.
const device_team* team_at(int placement);
/// Where work goes that is not shared out.
device* main_device(int placement);
/// The GPU that `auto` uses, if there is one.
device* automatic_gpu();
/// The same if that is known and the GPU is open. It loads no driver.
device* open_automatic_gpu();
/// Replaces the choice of that GPU.
void set_automatic_gpu(device* chosen);

/// Comes before any driver is loaded.
void call_before_loading_cuda(void (*hook)());
void call_before_loading_opencl(void (*hook)());

/// Rough operations a second, of a CPU's core and of a GPU's compute unit.
inline constexpr double core_operations = 4e9, unit_operations = 100e9;
/// The same for a whole device. Null stands for the CPU.
double operations_a_second(const device* on);

} // namespace pcc::runtime
