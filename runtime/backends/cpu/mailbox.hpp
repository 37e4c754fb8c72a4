// What a team's leader and one of its workers tell each other.
#pragma once

#include "backends/cpu/cpu.hpp"

#include <atomic>
#include <chrono>
#include <span>

namespace pcc::runtime::cpu {

class task_set;

/// At most one thread waits at a time. Unlike std::atomic::notify_one, posting makes no system call while threads
/// sleep on other mailboxes.
class alignas(cache_line) mailbox {
public:
  enum class message : std::uint32_t { idle, work, leave }; // NOLINT(performance-enum-size): it is a futex

  void post(message next) { post_all({this, 1}, next); }
  /// Their cache lines travel at the same time.
  static void post_all(std::span<mailbox> all, message next);

  /// Returns the first message other than `old`. Spins for about `patience`, and then sleeps.
  message await_change(message old, std::chrono::microseconds patience);
  static void await_all(std::span<mailbox> all, message old, std::chrono::microseconds patience);

  // They come with `work`.
  task_set* tasks = nullptr;
  const void* arguments = nullptr; ///< What the worker will read next.
  int threads = 0;

private:
  std::atomic<message> word_ = message::idle;
  std::atomic<int> sleepers_ = 0;
};

} // namespace pcc::runtime::cpu
