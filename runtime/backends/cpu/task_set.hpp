// The tasks of one launch, and how threads share them.
#pragma once

#include "backends/cpu/cpu.hpp"

#include <atomic>
#include <exception>
#include <mutex>
#include <vector>

namespace pcc::runtime::cpu {

/// Each thread has a share of consecutive tasks, the same in every launch, so their data is still in its cache. Only a
/// thread that has finished its share steals from the others.
class task_set {
public:
  task_set(std::int64_t count, task_function task, const void* state, int threads);

  std::int64_t count() const { return count_; }
  const void* state() const { return state_; }

  /// Called once for each `thread` below `threads`, which may be fewer than the constructor was told.
  void work(int thread, int threads) noexcept;

  /// Throws the exception of the lowest task that threw.
  void rethrow() const;

private:
  struct alignas(cache_line) share {
    std::atomic<std::int64_t> next;
    std::int64_t end;
  };

  void run(std::int64_t number) noexcept;

  std::int64_t count_;
  task_function task_;
  const void* state_;
  std::vector<share> shares_; ///< empty if no thread has a second task

  std::mutex failure_mutex_;
  std::exception_ptr failure_;
  std::int64_t failed_task_ = 0;
};

} // namespace pcc::runtime::cpu
