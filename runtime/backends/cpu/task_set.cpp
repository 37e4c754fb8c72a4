#include "backends/cpu/task_set.hpp"

namespace pcc::runtime::cpu {

task_set::task_set(std::int64_t count, task_function task, const void* state, int threads)
    : count_(count), task_(task), state_(state), shares_(count > threads ? threads : 0) {
  for (std::int64_t k = 0; k < std::ssize(shares_); ++k) {
    shares_[k].next.store(count * k / threads, std::memory_order_relaxed);
    shares_[k].end = count * (k + 1) / threads;
  }
}

void task_set::work(int thread, int threads) noexcept {
  if (shares_.empty())
    for (std::int64_t number = thread; number < count_; number += threads) run(number);
  for (std::size_t k = 0; k < shares_.size(); ++k) {
    share& from = shares_[(thread + k) % shares_.size()];
    while (from.next.load(std::memory_order_relaxed) < from.end)
      if (const std::int64_t number = from.next++; number < from.end) run(number);
  }
}

void task_set::rethrow() const {
  if (failure_) std::rethrow_exception(failure_);
}

void task_set::run(std::int64_t number) noexcept {
  try {
    task_(state_, number);
  } catch (...) {
    const std::lock_guard lock(failure_mutex_);
    if (failure_ && failed_task_ < number) return;
    failure_ = std::current_exception();
    failed_task_ = number;
  }
}

} // namespace pcc::runtime::cpu
