// The memory of one driver's devices. They share a context, so that they can copy from each other.
#pragma once

#include "backends/driver.hpp"
#include "backends/level_zero/api.hpp"
#include "support/ranges.hpp"

#include <atomic>
#include <mutex>

namespace pcc::runtime::level_zero {

/// The extension ZE_extension_external_memmap_sysmem is newer than Debian's headers.
struct system_memory_request {
  static constexpr const char* extension = "ZE_extension_external_memmap_sysmem";
  static constexpr std::uint32_t structure_type = 0x00020037;

  std::uint32_t type = structure_type;
  const void* next = nullptr;
  void* first;
  std::uint64_t bytes;
};

class context {
public:
  explicit context(ze_driver_handle_t owner) : owner_(owner) {}

  /// Comes before the calls below.
  void open();
  [[nodiscard]] ze_context_handle_t handle() const { return handle_; }

  /// Null if the device is out of memory.
  std::unique_ptr<memory> allocate(ze_device_handle_t device, std::size_t bytes);
  std::unique_ptr<memory> allocate_pinned(std::size_t bytes);
  /// Maps the pages that hold these bytes. Null if the driver will not, or if one of them is mapped already.
  std::unique_ptr<memory> map(range bytes);

  /// How many allocations have ended. A later one may have the same address.
  [[nodiscard]] std::uint64_t releases() const { return releases_; }

private:
  struct allocation;

  ze_driver_handle_t owner_;
  ze_context_handle_t handle_ = nullptr;
  std::mutex mutex_;
  range_set mapped_;
  std::atomic<std::uint64_t> releases_ = 0;
};

} // namespace pcc::runtime::level_zero
