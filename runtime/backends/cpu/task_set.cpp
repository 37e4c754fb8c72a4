#include "backends/cpu/task_set.hpp"
#include "support/failure.hpp"

#include <cxxabi.h>

#include <span>

namespace pcc::runtime::cpu {

task_set::task_set(std::int64_t count, task_function task, const void* state, int threads)
    : tasks_{task, state, count, this, count > threads, float_state::current()},
      shares_(tasks_.has_shares ? threads : 0) {
  for (std::int64_t k = 0; k < std::ssize(shares_); ++k) {
    shares_[k].next.store(count * k / threads, std::memory_order_relaxed);
    shares_[k].end = count * (k + 1) / threads;
  }
}

void task_set::handle::work(int thread, int threads) const {
  constexpr std::ptrdiff_t lines_of_state = 3;
  for (std::ptrdiff_t line = 0; line < lines_of_state; ++line)
    __builtin_prefetch(static_cast<const char*>(state) + line * cache_line);
  if (thread == 0) return run_own_and_stolen(thread, threads);
  floats.install();
  try {
    run_own_and_stolen(thread, threads);
  } catch (const abi::__forced_unwind&) {
    end_program("an iteration of a parallel loop ended its thread, as pthread_exit does");
  }
  if (const unsigned flags = floats.new_flags(); flags != 0)
    set->raised_flags_.fetch_or(flags, std::memory_order_relaxed);
}

void task_set::handle::run_own_and_stolen(int thread, int threads) const {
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

void task_set::handle::run(std::int64_t number) const {
  try {
    task(state, number);
  } catch (const abi::__forced_unwind&) {
    throw;
  } catch (...) {
    const std::lock_guard lock(set->failure_mutex_);
    if (set->failure_ && set->failed_task_ < number) return;
    set->failure_ = std::current_exception();
    set->failed_task_ = number;
  }
}

void task_set::finish() const {
  if (const unsigned flags = raised_flags_.load(std::memory_order_relaxed); flags != 0) float_state::add_flags(flags);
  if (failure_) std::rethrow_exception(failure_);
}

} // namespace pcc::runtime::cpu
