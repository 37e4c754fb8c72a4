// The tasks of one launch, and how threads share them.
#pragma once

#include "backends/cpu/task.hpp"
#include "support/float_state.hpp"

#include <atomic>
#include <exception>
#include <mutex>
#include <vector>

namespace pcc::runtime::cpu {

/// Each thread has a share of consecutive tasks, the same in every launch, so their data is still in its cache. Only a
/// thread that has finished its share steals from the others.
class task_set {
public:
  /// All that a thread needs, unless it steals or fails. It is small, to travel in the line that wakes the thread.
  struct handle {
    /// Called once for each `thread` below `threads`, which may be fewer than the constructor was told.
    /// Thread 0 is the one that made the set. The others are left with its floating-point state.
    /// It throws only to end a thread that is cancelled or calls pthread_exit.
    void work(int thread, int threads) const;
    void run_own_and_stolen(int thread, int threads) const;
    void run(std::int64_t number) const;

    task_function task = nullptr;
    const void* state = nullptr;
    std::int64_t count = 0;
    task_set* set = nullptr;
    bool has_shares = false; ///< Some thread has a second task.
    float_state floats;
  };

  task_set(std::int64_t count, task_function task, const void* state, int threads);

  const handle& tasks() const { return tasks_; }

  /// Raises the floating-point flags that other threads raised, and throws the exception of the lowest task that threw.
  void finish() const;

private:
  struct alignas(cache_line) share {
    std::atomic<std::int64_t> next;
    std::int64_t end;
  };

  alignas(cache_line) handle tasks_;
  std::vector<share> shares_;

  std::atomic<unsigned> raised_flags_ = 0;
  std::mutex failure_mutex_;
  std::exception_ptr failure_;
  std::int64_t failed_task_ = 0;
};

} // namespace pcc::runtime::cpu
