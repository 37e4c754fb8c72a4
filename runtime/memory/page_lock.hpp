// A large array that keeps moving gets its pages locked, so that the device copies it without the host's threads.
#pragma once

#include "backends/driver.hpp"
#include "support/ranges.hpp"

#include <atomic>

namespace pcc::runtime {

class page_lock {
public:
  static constexpr std::int64_t smallest = 16 << 20;

  /// The pages around `bytes` belong to one array.
  page_lock(driver& backend, range bytes) : backend_(backend), bytes_(bytes) {}
  page_lock(const page_lock&) = delete;
  page_lock& operator=(const page_lock&) = delete;
  ~page_lock();

  /// The pages are open.
  void lock_if_worthwhile();
  /// Calls `copy` if the pages are locked. Otherwise these bytes must be staged.
  bool try_copy(std::int64_t bytes, const std::function<void()>& copy);

  /// For good. After a fork, a locked page may be missing from the child, or no longer be the parent's.
  static void release_all();

private:
  bool enter(std::int64_t bytes);

  driver& backend_;
  range bytes_;
  std::int64_t staged_ = 0;
  bool has_tried_ = false;
  std::unique_ptr<resource> locked_;
  std::atomic<bool> is_copying_ = false;
};

} // namespace pcc::runtime
