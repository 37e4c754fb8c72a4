// A counter that one thread advances and others wait on.
#pragma once

#include "backends/cpu/task.hpp"

#include <atomic>
#include <chrono>
#include <span>

namespace pcc::runtime::cpu {

/// Unlike std::atomic::notify_all, advancing makes no system call while threads sleep on other counters.
class event_count {
public:
  [[nodiscard]] std::uint32_t value() const { return value_; }
  void advance();

  /// Spins for about `patience`, and then sleeps.
  void await(std::uint32_t wanted, std::chrono::microseconds patience);

private:
  std::atomic<std::uint32_t> value_ = 0;
  std::atomic<int> sleepers_ = 0;
};

struct alignas(cache_line) padded_event_count : event_count {};

void await_all(std::span<padded_event_count> all, std::uint32_t wanted, std::chrono::microseconds patience);

} // namespace pcc::runtime::cpu
