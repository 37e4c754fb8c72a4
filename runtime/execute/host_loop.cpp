// Hands out the iterations of a loop whose body stays C++, and keeps the parts that ask for it in serial order.
#include "backends/cpu/cpu.hpp"
#include "device/thread_state.hpp"
#include "execute/loop.hpp"
#include "memory/host_access.hpp"
#include "support/settings.hpp"
#include "support/statistics.hpp"

#include <cxxabi.h>

#include <chrono>
#include <thread>

namespace pcc::runtime {
namespace {

constexpr std::int64_t no_iteration = PCC_NO_LIMIT;

struct shared_loop {
  struct alignas(64) progress {
    std::atomic<std::int64_t> oldest = no_iteration; ///< that this thread has taken and not finished
  };

  bool waits = false;
  std::vector<progress> threads;
  std::atomic<std::int64_t> next = 0, failed_at = no_iteration;
  std::mutex merging;
  std::exception_ptr failure;
};

/// Ends an iteration that the serial loop would not have reached.
struct overtaken {};

struct loop_worker {
  shared_loop& loop;
  std::atomic<std::int64_t>& oldest;
  std::int64_t batch = 1;
  std::chrono::steady_clock::time_point taken_at; ///< long ago at first, so that the first batch is one iteration
  std::unique_lock<std::mutex> merging{loop.merging, std::defer_lock};
  bool is_next = false;
};

thread_local loop_worker* current_worker = nullptr;

void work_on(shared_loop& loop, std::int64_t number, void (*run)(const void*), const void* state) {
  loop_worker self{loop, loop.threads[number].oldest};
  self.oldest = 0;
  loop_worker* const outer = std::exchange(current_worker, &self);
  const auto stop_loop = [&](std::exception_ptr cause) {
    if (!self.merging) self.merging.lock();
    if (self.oldest < loop.failed_at) loop.failed_at = self.oldest.load(), loop.failure = std::move(cause);
  };
  const auto leave = [&] { self.oldest = no_iteration, current_worker = outer; };
  try {
    run(state);
  } catch (const overtaken&) { // NOLINT(bugprone-empty-catch): the earlier failure is the one to report
  } catch (const abi::__forced_unwind&) {
    // The thread has been cancelled, or calls pthread_exit.
    stop_loop(nullptr);
    leave();
    throw;
  } catch (...) {
    stop_loop(std::current_exception());
  }
  leave();
}

} // namespace
} // namespace pcc::runtime

using namespace pcc::runtime;

void pcc_run_on_threads(const pcc_host_loop* site, void (*run)(const void*), const void* state) {
  check_version(site->version);
  if (current_worker == nullptr) await_jobs_on_exposed_memory();
  count_launch(pcc::backend::cpu);
  // Sums are repeatable only in one order.
  const int count = site->sums != 0 && current_settings().reproducible ? 1 : cpu::threads();
  shared_loop loop{site->waits != 0, std::vector<shared_loop::progress>(count)};
  const account_scope counted(&time_account::host_kernels);
  cpu::for_each(count, [&](std::int64_t number) { work_on(loop, number, run, state); }, cpu::code::users);
  if (loop.failure) std::rethrow_exception(loop.failure);
}

pcc_range pcc_take_iterations() {
  using namespace std::chrono_literals;
  loop_worker& self = *current_worker;
  if (!self.loop.waits) {
    const auto now = std::chrono::steady_clock::now();
    self.batch = now - std::exchange(self.taken_at, now) < 20us ? 2 * self.batch : (self.batch + 1) / 2;
  }
  const std::int64_t count = self.batch;
  const std::int64_t first = self.loop.next.fetch_add(count);
  self.oldest = first;
  self.is_next = false;
  return first > self.loop.failed_at ? pcc_range{no_iteration, no_iteration} : pcc_range{first, first + count};
}

void pcc_wait_ordered() {
  loop_worker* self = current_worker;
  if (self == nullptr || self->is_next) return;
  for (const shared_loop::progress& other : self->loop.threads)
    while (other.oldest < self->oldest) std::this_thread::yield();
  if (self->loop.failed_at < self->oldest) throw overtaken();
  self->is_next = true;
}

void pcc_finish_iterations() {
  current_worker->oldest = no_iteration;
  current_worker->merging.lock();
}
