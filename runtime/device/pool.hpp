// Memory is kept for reuse, since drivers take long to allocate it and stop the device to free it.
#pragma once

#include "device/timeline.hpp"
#include "support/ranges.hpp"

#include <map>

namespace pcc::runtime {

struct block {
  std::unique_ptr<memory> allocation;
  std::int64_t size = 0;
  std::int64_t charge = 0; ///< The bytes of an array that it holds. They count against the limit.
  usage history;           ///< Outlives each owner, so the next one's work is ordered behind it.
  bool is_shared = false;  ///< It is the host's own memory, so nobody else can have it.
};

class pool;
struct return_to_pool {
  pool* home = nullptr;
  void operator()(block* used) const noexcept;
};
using pooled = std::unique_ptr<block, return_to_pool>;

class pool {
public:
  pool(driver& backend, timeline& queues) : backend_(backend), queues_(queues) {}
  pool(const pool&) = delete;
  pool& operator=(const pool&) = delete;
  virtual ~pool() = default;

protected:
  friend return_to_pool;
  using shelf = std::vector<std::unique_ptr<block>>; ///< Free blocks of one size, the oldest first.

  pooled lend(std::unique_ptr<block> free) { return {free.release(), {this}}; }
  std::unique_ptr<block> remove(shelf& from, std::size_t index);
  void stop_sharing(std::unique_ptr<block> used) noexcept;

  driver& backend_;
  timeline& queues_;
  critical<std::mutex> mutex_;
  std::map<std::int64_t, shelf> shelves_;
  std::int64_t free_bytes_ = 0, charged_ = 0;
};

class device_pool : public pool {
public:
  using pool::pool;

  /// Null if the device is full. Work may still be queued on the block.
  pooled take(std::int64_t bytes, std::int64_t charge);
  /// A block that is these host bytes themselves, or null. When it ends, it waits for the work on it.
  pooled share(range bytes);

  /// The most bytes of arrays that the device may hold.
  [[nodiscard]] std::int64_t capacity() const;
  [[nodiscard]] std::int64_t free_capacity();
  void set_limit(std::int64_t bytes) { limit_ = bytes; }

private:
  std::unique_ptr<block> allocate(std::int64_t size);
  void trim(std::int64_t keep_bytes);

  std::atomic<std::int64_t> limit_ = 0;
  std::int64_t peak_ = 0;
};

class pinned_pool : public pool {
public:
  using pool::pool;

  /// No work is queued on the block.
  pooled take(std::int64_t bytes);
};

} // namespace pcc::runtime
