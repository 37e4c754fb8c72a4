#include "backends/cpu/event_count.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <thread>

namespace pcc::runtime::cpu {
namespace {

template <class Condition> bool spin_until(const Condition& holds, std::chrono::microseconds patience) {
  using clock = std::chrono::steady_clock;
  constexpr int spins_between_looks = 256;
  // A yield can take longer than a short loop, and the thread that it makes late makes the others yield.
  constexpr std::chrono::microseconds time_before_yielding(200);
  if (patience.count() == 0) return holds();
  for (clock::time_point start;;) {
    for (int spin = 0; spin < spins_between_looks; ++spin) {
      if (holds()) return true;
#if defined(__x86_64__)
      __builtin_ia32_pause();
#endif
    }
    const clock::time_point now = clock::now();
    if (start == clock::time_point{}) start = now;
    if (now - start > patience) return false;
    // Other processes may leave too few cores, and the awaited thread may need this one.
    if (now - start > time_before_yielding) std::this_thread::yield();
  }
}

} // namespace

void event_count::advance() {
  ++value_;
  if (sleepers_ > 0) syscall(SYS_futex, &value_, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void event_count::await(std::uint32_t wanted, std::chrono::microseconds patience) {
  if (spin_until([&] { return value_ == wanted; }, patience)) return;
  ++sleepers_;
  for (std::uint32_t seen = value_; seen != wanted; seen = value_)
    syscall(SYS_futex, &value_, FUTEX_WAIT_PRIVATE, seen, nullptr);
  --sleepers_;
}

void await_all(std::span<padded_event_count> all, std::uint32_t wanted, std::chrono::microseconds patience) {
  // Counting does not stop at the first, so the loads overlap.
  if (spin_until([&] { return std::ranges::count(all, wanted, &event_count::value) == std::ssize(all); }, patience))
    return;
  for (event_count& each : all) each.await(wanted, {});
}

} // namespace pcc::runtime::cpu
