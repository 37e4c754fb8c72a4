// What a team's leader and one of its workers tell each other.
#pragma once

#include "backends/cpu/cpu.hpp"

#include <atomic>
#include <chrono>

namespace pcc::runtime::cpu {

/// At most one thread waits at a time. Unlike std::atomic::notify_one, posting makes no system call while threads
/// sleep on other mailboxes.
class alignas(cache_line) mailbox {
public:
  enum class message : std::uint8_t { idle, work, leave };

  void post(message next);

  /// Returns the first message other than `old`. Spins for about `patience`, and then sleeps.
  message await_change(message old, std::chrono::microseconds patience);

private:
  std::atomic<std::uint32_t> word_ = 0;
};

} // namespace pcc::runtime::cpu
