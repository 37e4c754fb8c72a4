#include "backends/cpu/mailbox.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

namespace pcc::runtime::cpu {
namespace {

template <class Condition> bool spin_until(const Condition& holds, std::chrono::microseconds patience) {
  using clock = std::chrono::steady_clock;
  constexpr int spins_between_yields = 256;
  if (patience.count() == 0) return holds();
  for (clock::time_point deadline;;) {
    for (int spin = 0; spin < spins_between_yields; ++spin) {
      if (holds()) return true;
#if defined(__x86_64__)
      __builtin_ia32_pause();
#endif
    }
    const clock::time_point now = clock::now();
    if (deadline == clock::time_point{}) deadline = now + patience;
    if (now > deadline) return false;
    // Other processes may leave too few cores, and the awaited thread may need this one.
    std::this_thread::yield();
  }
}

} // namespace

void mailbox::post_all(std::span<mailbox> all, message next) {
  for (mailbox& each : all) each.word_.store(next, std::memory_order_release);
#ifdef __SANITIZE_THREAD__
  for (mailbox& each : all) each.sleepers_ += 0;
#else
  std::atomic_thread_fence(std::memory_order_seq_cst);
#endif
  for (mailbox& each : all)
    if (each.sleepers_ > 0) syscall(SYS_futex, &each.word_, FUTEX_WAKE_PRIVATE, 2);
}

mailbox::message mailbox::await_change(message old, std::chrono::microseconds patience) {
  const auto has_changed = [&] { return word_ != old; };
  if (spin_until(has_changed, patience)) return word_;
  ++sleepers_;
  while (!has_changed()) syscall(SYS_futex, &word_, FUTEX_WAIT_PRIVATE, old, nullptr);
  --sleepers_;
  return word_;
}

void mailbox::await_all(std::span<mailbox> all, message old, std::chrono::microseconds patience) {
  // Counting does not stop at the first, so the loads overlap.
  if (spin_until(
          [&] { return std::ranges::count(all, old, [](const mailbox& each) { return each.word_.load(); }) == 0; },
          patience))
    return;
  for (mailbox& each : all) each.await_change(old, {});
}

} // namespace pcc::runtime::cpu
