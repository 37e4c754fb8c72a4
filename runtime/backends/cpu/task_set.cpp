#include "backends/cpu/task_set.hpp"

#include <span>

namespace pcc::runtime::cpu {

task_set::task_set(std::int64_t count, task_function task, const void* state, int threads)
    : tasks_{task, state, count, this, count > threads}, shares_(tasks_.has_shares ? threads : 0) {
  for (std::int64_t k = 0; k < std::ssize(shares_); ++k) {
    shares_[k].next.store(count * k / threads, std::memory_order_relaxed);
    shares_[k].end = count * (k + 1) / threads;
  }
}

void task_set::handle::work(int thread, int threads) const noexcept {
  constexpr std::ptrdiff_t lines_of_state = 3;
  for (std::ptrdiff_t line = 0; line < lines_of_state; ++line)
    __builtin_prefetch(static_cast<const char*>(state) + line * cache_line);
  if (!has_shares) {
    for (std::int64_t number = thread; number < count; number += threads) run(number);
    return;
  }
  const std::span shares(set->shares_);
  for (std::size_t k = 0; k < shares.size(); ++k) {
    share& from = shares[(thread + k) % shares.size()];
    while (from.next.load(std::memory_order_relaxed) < from.end)
      if (const std::int64_t number = from.next++; number < from.end) run(number);
  }
}

void task_set::handle::run(std::int64_t number) const noexcept {
  try {
    task(state, number);
  } catch (...) {
    const std::lock_guard lock(set->failure_mutex_);
    if (set->failure_ && set->failed_task_ < number) return;
    set->failure_ = std::current_exception();
    set->failed_task_ = number;
  }
}

void task_set::rethrow() const {
  if (failure_) std::rethrow_exception(failure_);
}

} // namespace pcc::runtime::cpu
