// Hands out the iterations of a loop whose body stays C++, and keeps the parts that ask for it in serial order.
//
// The body may call functions with OpenMP directives, which must not bind to the loop's own threads. So in a process
// that has any, each thread runs in a team of its own. Its number is then 0, as in the serial program, and whatever
// that number picks is shared: a thread that asks for it runs its iterations in order from then on.
#include "backends/cpu/cpu.hpp"
#include "backends/cpu/openmp_region.hpp"
#include "device/thread_state.hpp"
#include "execute/loop.hpp"
#include "memory/host_access.hpp"
#include "memory/interpose/openmp.hpp"
#include "support/messages.hpp"
#include "support/settings.hpp"
#include "support/statistics.hpp"

#include <cxxabi.h>
#include <omp.h>

#include <cerrno>
#include <chrono>
#include <map>
#include <optional>
#include <thread>

namespace pcc::runtime {
namespace {

constexpr std::int64_t no_iteration = PCC_NO_LIMIT;

struct shared_loop {
  struct alignas(64) progress {
    std::atomic<std::int64_t> oldest = no_iteration; ///< that this thread has taken and not finished
  };

  bool has_own_teams = false;
  std::vector<progress> threads;
  std::atomic<std::int64_t> next = 0, failed_at = no_iteration;
  std::mutex merging;
  std::exception_ptr failure;
  std::mutex noting;
  std::map<std::int64_t, int>
      errors; ///< what batches have left in errno, by their first iterations. The caller's is at -1

  /// Later batches may turn out not to count, since one that is still running can throw.
  void note_error(std::int64_t batch, int error) {
    const std::lock_guard lock(noting);
    errors[batch] = error;
    std::int64_t settled = no_iteration;
    for (const progress& each : threads) settled = std::min(settled, each.oldest.load());
    const auto last = last_error(std::min(settled, failed_at.load()));
    if (last != errors.begin()) errors.erase(std::next(errors.begin()), last);
  }

  std::map<std::int64_t, int>::iterator last_error(std::int64_t batch) { return std::prev(errors.upper_bound(batch)); }
};

/// Ends an iteration that the serial loop would not have reached.
struct overtaken {};

struct loop_worker {
  using clock = std::chrono::steady_clock;

  shared_loop& loop;
  std::atomic<std::int64_t>& oldest;
  std::int64_t batch = 1;
  clock::time_point started_at;  ///< or resumed. Long ago at first, so that the first batch is one iteration
  clock::duration before_wait{}; ///< how long the batch ran beside earlier ones, if it has waited
  std::unique_lock<std::mutex> merging{loop.merging, std::defer_lock};
  bool is_next = false;
  bool has_thread_number = false;
  int team_level = 0; ///< of its own team, if it has one

  /// What follows a wait in a batch runs alone, so such batches are short. But where little comes before the wait,
  /// threads gain less than it costs to pass the turn, and they pass it seldom.
  void choose_batch() {
    using namespace std::chrono_literals;
    const clock::duration wanted = !is_next ? 20us : before_wait < 1us ? 1000us : 0us;
    const auto now = clock::now();
    batch = now - std::exchange(started_at, now) < wanted ? 2 * batch : (batch + 1) / 2;
  }

  void end_batch() const {
    if (errno != 0 && oldest != no_iteration) loop.note_error(oldest, errno);
  }

  void await_earlier() const {
    for (const shared_loop::progress& other : loop.threads)
      while (other.oldest < oldest) std::this_thread::yield();
  }
};

thread_local loop_worker* current_worker = nullptr;
thread_local loop_worker* worker_with_team = nullptr; ///< A loop inside its loop has none.

void warn_of_thread_number() {
  if (is_first_warning(topic::in_order))
    warn("a [[parallel(\"cpu\")]] loop runs in order, since it reaches an OpenMP worksharing loop or "
         "omp_get_thread_num, in a program that has OpenMP directives");
}

void note_overlap(const pcc_host_loop& site) {
  count_serial_launch();
  if (is_first_warning(topic::in_order, std::hash<std::string_view>()(site.file) + site.line))
    warn(concat(site.file, ":", site.line,
                ": this loop runs in order on the host: its iterations may use the same memory"));
}

void before_thread_number() {
  loop_worker* self = worker_with_team;
  if (self == nullptr || self->has_thread_number || omp_get_level() != self->team_level) return;
  self->has_thread_number = true;
  warn_of_thread_number();
  self->await_earlier();
}

void work_on(shared_loop& loop, std::int64_t number, void (*run)(const void*), const void* state) {
  loop_worker self{loop, loop.threads[number].oldest};
  self.oldest = 0;
  loop_worker* const outer = std::exchange(current_worker, &self);
  loop_worker* const outer_with_team = worker_with_team;
  std::optional<cpu::openmp_region> own_team;
  if (loop.has_own_teams) {
    own_team.emplace();
    self.team_level = omp_get_level();
    worker_with_team = &self;
  }
  const auto stop_loop = [&](std::exception_ptr cause) {
    self.end_batch();
    if (!self.merging) self.merging.lock();
    if (self.oldest < loop.failed_at) loop.failed_at = self.oldest.load(), loop.failure = std::move(cause);
  };
  const auto leave = [&] { self.oldest = no_iteration, current_worker = outer, worker_with_team = outer_with_team; };
  try {
    errno = 0;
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
  const int first_error = errno;
  check_version(site->version);
  if (current_worker == nullptr) await_jobs_on_exposed_memory();
  const bool is_serial = current_settings().is_serial;
  if (is_serial) count_serial_launch();
  else if (site->may_overlap == 0) count_launch(pcc::backend::cpu);
  else note_overlap(*site);
  // Sums are repeatable only in one order.
  int count = is_serial || site->may_overlap != 0 || (site->sums != 0 && current_settings().reproducible)
                  ? 1
                  : cpu::threads_for_users_code();
  const team_use teams = count > 1 ? watch_team_use(before_thread_number) : team_use::none;
  if (teams == team_use::unwatched) {
    if (is_first_warning(topic::in_order))
      warn("[[parallel(\"cpu\")]] loops run in order, since the executable holds OpenMP's runtime; link that as a "
           "shared library");
    count = 1;
  }
  shared_loop loop{teams == team_use::watched, std::vector<shared_loop::progress>(count)};
  loop.errors[-1] = first_error;
  {
    const account_scope counted(&time_account::host_kernels);
    cpu::for_each(count, [&](std::int64_t number) { work_on(loop, number, run, state); }, cpu::code::users);
  }
  errno = loop.last_error(loop.failed_at)->second;
  if (loop.failure) std::rethrow_exception(loop.failure);
}

pcc_range pcc_take_iterations() {
  loop_worker& self = *current_worker;
  self.end_batch();
  errno = 0;
  self.choose_batch();
  const std::int64_t count = self.batch;
  const std::int64_t first = self.loop.next.fetch_add(count);
  self.oldest = first;
  self.is_next = false;
  // A compiler may ask once for all iterations.
  if (self.has_thread_number) self.await_earlier();
  return first > self.loop.failed_at ? pcc_range{no_iteration, no_iteration} : pcc_range{first, first + count};
}

void pcc_wait_ordered() {
  loop_worker* self = current_worker;
  if (self == nullptr || self->is_next) return;
  self->before_wait = loop_worker::clock::now() - self->started_at;
  self->await_earlier();
  if (self->loop.failed_at < self->oldest) throw overtaken();
  if (const std::lock_guard lock(self->loop.noting); errno == 0) errno = self->loop.last_error(self->oldest)->second;
  self->started_at = loop_worker::clock::now();
  self->is_next = true;
}

void pcc_finish_iterations() {
  current_worker->end_batch();
  current_worker->oldest = no_iteration;
  current_worker->merging.lock();
}

void pcc_count_loop_in_order() { count_serial_launch(); }
