// What a back end provides for a device with its own memory. Caching, pooling and ordering are above it.
#pragma once

#include <pcc/detail/call.h>
#include <pcc/devices.hpp>
#include <pcc/tasks.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace pcc::runtime {

/// Queues are numbered from 0, and each runs its work in order. The last two only copy to and from the host.
inline constexpr int kernel_queues = 4, upload_queue = 4, download_queue = 5, queue_count = 6;

/// Mapping fewer bytes into a device costs more than copying them.
inline constexpr std::int64_t worth_sharing = 64 << 10;

/// Something that a driver made, and frees when this ends.
struct resource {
  resource() = default;
  resource(const resource&) = delete;
  resource& operator=(const resource&) = delete;
  virtual ~resource() = default;
};

struct memory : resource {
  void* handle = nullptr; ///< What kernels and copies take. Null for pinned memory that kernels cannot reach.
  char* host = nullptr;   ///< Null for device memory.
};

struct address {
  void* handle = nullptr;
  std::int64_t offset = 0;
  bool operator==(const address&) const = default;
};

/// Rows that are `pitch` bytes apart on the device, and packed on the host.
struct rows {
  std::size_t width, count, pitch;
};

struct event : resource, std::enable_shared_from_this<event> {
  virtual void wait() = 0;
  /// Both have happened, on a driver that was opened with `timed`.
  virtual double seconds_since(event& earlier) = 0;
};

struct entry_point {
  void* handle;
  int max_group_size;
};

struct program : resource {
  virtual std::string binary() = 0;
  virtual entry_point entry(const char* name) = 0;
};

struct build_request {
  struct constant {
    std::uint32_t id;
    std::int64_t value;
  };

  std::string name;
  std::string code;
  bool is_spirv = false, strict_fp = false;
  std::vector<std::string> defines; ///< For source. Each is `-Dname=value`.
  std::vector<constant> constants;  ///< For SPIR-V.
};

/// One launch of an entry point.
struct command {
  void* entry = nullptr;
  std::array<std::int64_t, 3> groups{};
  std::array<int, 3> local{};
  std::span<const address> memory; ///< The arrays, then scratch, then partial results.
  std::span<const pcc_slot> scalars;
  const unsigned char* scalar_sizes = nullptr;
  int local_bytes = 0; ///< Beyond what the entry declares.

  /// Calls `pass(value, size)` for each argument of an entry that was written in OpenCL C.
  template <class Pass> void for_each_opencl_argument(const Pass& pass) const {
    for (std::size_t k = 0; k < memory.size(); ++k) {
      pass(static_cast<const void*>(&memory[k].handle), sizeof(void*));
      if (k + 2 < memory.size()) pass(&memory[k].offset, sizeof(std::int64_t));
    }
    for (std::size_t k = 0; k < scalars.size(); ++k) pass(&scalars[k], scalar_sizes[k]);
    if (local_bytes != 0) pass(nullptr, local_bytes);
  }
};

/// A sequence of commands that is submitted as one. What a command points at stays until it is updated.
struct replay : resource {
  virtual void update(std::size_t index, const command& changed) = 0;
  virtual void launch(int queue) = 0;
};

/// Failures are thrown as pcc::error, with the driver's own words. Calls that enqueue work are made by one thread at a
/// time; the others may come from any thread.
class driver : public resource {
public:
  /// Known before `open`. The core fills in `id`.
  pcc::device properties;
  pcc_language language = PCC_LANGUAGE_OPENCL;
  pcc::backend kind = pcc::backend::opencl;
  std::int64_t largest_allocation = std::numeric_limits<std::int64_t>::max();
  std::int64_t smallest_shared = std::numeric_limits<std::int64_t>::max(); ///< The fewest bytes that `share` takes.
  std::array<std::int64_t, 3> most_groups{0x7fffffff, 0x7fffffff, 0x7fffffff};
  bool has_replay = false, has_matrix_units = false;
  bool takes_source = true, takes_spirv = false;
  bool kernels_reach_pinned_memory = false;
  /// It compiles entries when they first run, and keeps them on disk itself. Asking for a binary would compile them
  /// all.
  bool has_own_cache = false;

  /// Makes the context and the queues. Comes once, before any of the calls below.
  virtual void open(bool timed) = 0;

  /// Null if the device is out of memory.
  virtual std::unique_ptr<memory> allocate(std::size_t bytes) = 0;
  virtual std::unique_ptr<memory> allocate_pinned(std::size_t bytes) = 0;
  /// Makes whole pages serve as pinned memory in copies, for as long as the result lives. Null if it cannot.
  virtual std::unique_ptr<resource> lock_pages(void* /*first*/, std::size_t /*bytes*/) { return nullptr; }
  /// Lets kernels work on the host's own bytes, for as long as the result lives. It may start before `first`. Null if
  /// it cannot.
  virtual std::unique_ptr<memory> share(void* /*first*/, std::size_t /*bytes*/) { return nullptr; }

  virtual void upload(int queue, address to, const char* pinned, rows shape) = 0;
  virtual void download(int queue, char* pinned, address from, rows shape) = 0;
  virtual void copy(int queue, address to, address from, std::size_t bytes) = 0;
  /// Whether `copy_from` takes that device's memory.
  [[nodiscard]] virtual bool reaches(const driver& /*other*/) const { return false; }
  virtual void copy_from(int queue, address to, driver& /*other*/, address from, std::size_t bytes) {
    copy(queue, to, from, bytes);
  }
  virtual void zero(int queue, address to, std::size_t bytes) = 0;

  /// Changes whenever a binary from `build` would.
  virtual std::string compiler_version() = 0;
  std::string identity() { return properties.name + "\n" + properties.driver + "\n" + compiler_version(); }
  virtual std::unique_ptr<program> build(const build_request& request) = 0;
  virtual std::unique_ptr<program> load(const std::string& binary) = 0;
  virtual void launch(int queue, const command& work) = 0;
  virtual std::unique_ptr<replay> make_replay(std::span<const command> /*commands*/) { return nullptr; }

  /// An event that happens when everything now on the queue is done.
  virtual std::shared_ptr<event> record(int queue) = 0;
  virtual void enqueue_wait(int queue, event& awaited) = 0;
  virtual void finish(int queue) = 0;

  virtual void* native_queue(int queue) = 0;
  virtual detail::native_address native_address(address place) = 0;
  /// Runs code that calls the vendor's libraries on this device.
  virtual void run_native(const std::function<void()>& body) { body(); }
};

using driver_list = std::vector<std::unique_ptr<driver>>;

/// Each of these lists a back end's devices, or throws pcc::error to say why it has none.
driver_list find_cuda_devices();
driver_list find_level_zero_devices();
driver_list find_opencl_devices();

} // namespace pcc::runtime
