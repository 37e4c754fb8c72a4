// What the inline code of buffers needs from libpcc.
//
// The translator inlines the members of buffers, slices and views into kernels, and drops every call to a function
// whose name starts with `on_host`, with its arguments. So whatever those members do on the host is in such a call.
#pragma once

#include <pcc/abi.h>

#include <cstddef>
#include <utility>

namespace pcc::detail {

enum class mode : unsigned char { read = PCC_READS, write = PCC_WRITES, read_write = PCC_READS | PCC_WRITES };

inline constexpr std::size_t page_bytes = 4096;

// The part of a buffer's record that inline code reads.
struct storage_head {
  char* host;
  // For each page from `origin` on, the modes in which the host may use it without asking.
  const char* origin;
  const unsigned char* ready;
};

PCC_API void on_host_retain(storage_head* storage) noexcept;
PCC_API void on_host_release(storage_head* storage) noexcept;

// Shares a buffer's record. Null for an empty buffer.
class handle {
public:
  handle() = default;
  explicit handle(storage_head* storage) : storage_(storage) {}
  handle(const handle& other) noexcept : storage_(other.storage_) { on_host_retain(storage_); }
  handle(handle&& other) noexcept : storage_(std::exchange(other.storage_, nullptr)) {}
  handle& operator=(handle other) noexcept {
    std::swap(storage_, other.storage_);
    return *this;
  }
  ~handle() { on_host_release(storage_); }

  [[nodiscard]] storage_head* get() const { return storage_; }

private:
  storage_head* storage_ = nullptr;
};

// Bytes of a buffer, and what someone does with them.
struct part {
  storage_head* storage;
  const void* first;
  std::size_t bytes;
  mode how = mode::read;
};

PCC_API handle allocate(std::size_t count, std::size_t element, std::size_t alignment);
PCC_API handle adopt(const void* host, std::size_t count, std::size_t element);
PCC_API void fill(const part& whole, const void* value, std::size_t element);
PCC_API void end_buffer(storage_head* storage) noexcept;
PCC_API void put(const part& bytes);
PCC_API void get(const part& bytes);
PCC_API void on_host_open_view(const part& bytes);
PCC_API void on_host_close_view(const part& bytes) noexcept;
PCC_API void on_host_slice(std::size_t first, std::size_t count, std::size_t size);
PCC_API void on_host_address(storage_head* storage);
PCC_API void on_host_range(const part& bytes);

[[noreturn]] PCC_API void throw_out_of_range(std::size_t index, std::size_t size);

inline void on_host_element(storage_head* storage, const void* data, std::size_t index, std::size_t size,
                            std::size_t bytes, mode how) {
  if (index >= size) throw_out_of_range(index, size);
  const char* element = static_cast<const char*>(data) + index * bytes;
  const auto offset = static_cast<std::size_t>(element - storage->origin);
  const int allowed = __atomic_load_n(storage->ready + offset / page_bytes, __ATOMIC_ACQUIRE) &
                      __atomic_load_n(storage->ready + (offset + bytes - 1) / page_bytes, __ATOMIC_ACQUIRE);
  if (bytes > page_bytes || (static_cast<int>(how) & ~allowed) != 0) on_host_range({storage, element, bytes, how});
}

} // namespace pcc::detail
