/// \file
/// Finding devices, and choosing one for a thread.
#pragma once

#include <pcc/abi.h>

#include <cstddef>
#include <string>
#include <vector>

namespace pcc {

/// Something that runs kernels.
struct device {
  std::string id;               ///< What `PCC_DEVICE` and `device_scope` call it, such as `cpu` or `cuda:0`.
  std::string name;             ///< What its maker calls it.
  std::string driver;           ///< The driver and its version.
  std::size_t memory = 0;       ///< Bytes of memory.
  std::size_t local_memory = 0; ///< Bytes of local memory that one work-group can have.
  int compute_units = 0;        ///< Multiprocessors, or threads on the CPU.
  int max_group_size = 0;       ///< The most work-items in one work-group.
  bool is_gpu = false;          ///< Whether `auto` considers it besides the CPU.
  bool has_double = true;       ///< Whether kernels may use `double`.
};

/// Every device that works here, starting with the CPU.
PCC_API std::vector<device> devices();

/// The device that ran the calling thread's latest loop; the CPU before the first.
PCC_API device last_device();

namespace detail {
/// Where a thread's loops go: a device's index, a team's number, or one of these.
enum placement : int { from_settings = -3, automatic = -2, on_cpu = -1 };
} // namespace detail

/// Sends the calling thread's loops and stream tasks to one device for as long as it lives. Buffers follow the work.
class PCC_API device_scope {
public:
  /// Takes what `PCC_DEVICE` takes: with a list such as `cuda:0,cuda:1`, the devices share each loop.
  /// Throws `pcc::error` if there is no such device.
  explicit device_scope(const std::string& id);
  /// Takes one of `pcc::devices()`.
  explicit device_scope(const device& chosen) : device_scope(chosen.id) {}
  device_scope(const device_scope&) = delete;
  device_scope& operator=(const device_scope&) = delete;
  ~device_scope();

private:
  int previous_;
};

} // namespace pcc
