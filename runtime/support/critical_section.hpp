// Marks the code that the program's own calls and signal handlers must not enter a second time.
#pragma once

#include <atomic>
#include <mutex>

namespace pcc::runtime {

inline constinit thread_local int critical_depth = 0;
/// Set when a signal has been put off until the section ends.
inline constinit thread_local std::atomic<void (*)()> after_critical_section = nullptr;

inline bool is_in_critical_section() { return critical_depth > 0; }

inline bool is_in_nested_critical_section() { return critical_depth > 1; }

inline void enter_critical_section() {
  ++critical_depth;
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

inline void leave_critical_section() {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  --critical_depth;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (critical_depth > 0 || after_critical_section.load(std::memory_order_relaxed) == nullptr) return;
  if (const auto resume = after_critical_section.exchange(nullptr)) resume();
}

/// A critical section that lasts as long as this does.
struct critical_scope {
  critical_scope() { enter_critical_section(); }
  critical_scope(const critical_scope&) = delete;
  critical_scope& operator=(const critical_scope&) = delete;
  ~critical_scope() { leave_critical_section(); }
};

/// Whoever holds it is in a critical section.
template <class Mutex> class critical : Mutex {
public:
  void lock() {
    enter_critical_section();
    Mutex::lock();
  }
  void unlock() {
    Mutex::unlock();
    leave_critical_section();
  }
};

} // namespace pcc::runtime
