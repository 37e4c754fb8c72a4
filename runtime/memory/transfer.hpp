// Copies between the host and a device.
#pragma once

#include "device/pool.hpp"
#include "memory/page_guard.hpp"
#include "memory/page_lock.hpp"

namespace pcc::runtime {

struct device;

/// Device memory that stands for a range of host addresses.
struct mirror {
  device* home = nullptr;
  const page_guard* guard = nullptr; ///< That of the host's pages.
  pooled memory;
  std::int64_t origin = 0;          ///< The host address for which the block's first byte stands.
  std::unique_ptr<page_lock> pages; ///< Null unless the host's pages may be locked.

  [[nodiscard]] address at(std::int64_t host) const { return {memory->allocation->handle, host - origin}; }
};

/// Reads each byte `shift` bytes from its own address, and has done so when it returns. Short copies go on `queue`,
/// which saves the kernel that needs them a wait. Returns the bytes that moved: long runs of zeros do not.
std::int64_t upload(const mirror& to, const range_set& bytes, int queue, std::int64_t shift = 0);
void fill_with_zeros(const mirror& to, const range_set& bytes, int queue);
void copy_on_device(const mirror& to, const mirror& from, range bytes);

/// The device of `to` reaches that of `from`. Returns when the bytes have arrived.
void copy_between_devices(const mirror& to, const mirror& from, const range_set& bytes);

/// Returns when the bytes have arrived.
void download(const mirror& from, const range_set& bytes);
/// Stores only those that differ from their old values, which are `shift` bytes from their addresses.
void download_changes(const mirror& from, const range_set& bytes, std::int64_t shift);

/// Stores the bytes of `now` that differ from those of `before`, and no others.
void store_changes(char* to, const char* now, const char* before, std::int64_t length);

/// A memcpy that uses several threads when that pays.
void copy_on_host(char* to, const char* from, std::int64_t bytes);

} // namespace pcc::runtime
