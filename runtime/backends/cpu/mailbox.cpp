#include "backends/cpu/mailbox.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <thread>

namespace pcc::runtime::cpu {
namespace {

constexpr std::uint32_t has_sleeper = 1 << 8;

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

void mailbox::post(message next) {
  if ((word_.exchange(static_cast<std::uint32_t>(next)) & has_sleeper) != 0)
    syscall(SYS_futex, &word_, FUTEX_WAKE_PRIVATE, 1);
}

mailbox::message mailbox::await_change(message old, std::chrono::microseconds patience) {
  const auto has_changed = [&] { return static_cast<message>(word_ & ~has_sleeper) != old; };
  if (auto awake = static_cast<std::uint32_t>(old);
      !spin_until(has_changed, patience) && word_.compare_exchange_strong(awake, awake | has_sleeper))
    while (!has_changed()) syscall(SYS_futex, &word_, FUTEX_WAIT_PRIVATE, awake | has_sleeper, nullptr);
  return static_cast<message>(word_ & ~has_sleeper);
}

} // namespace pcc::runtime::cpu
