#include "backends/cpu/team.hpp"

#include "support/helper_threads.hpp"
#include "support/process.hpp"

#include <omp.h>
#include <strings.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <span>
#include <system_error>
#include <utility>

namespace pcc::runtime::cpu {
namespace {

thread_local team* led_team = nullptr;
std::atomic<int> threads_in_teams = 0;
constinit std::atomic<bool> sees_regions = false, has_new_region = false;

std::chrono::microseconds spinning_time() {
  using namespace std::chrono_literals;
  static const int cores_to_spin_on = [] {
    const char* policy = std::getenv("OMP_WAIT_POLICY");
    return policy != nullptr && strcasecmp(policy, "passive") == 0 ? 0 : omp_get_num_procs();
  }();
  return threads_in_teams.load(std::memory_order_relaxed) > cores_to_spin_on ? 0ms : 2ms;
}

} // namespace

team::team(int size, bool starts_workers) : size_(size), lacks_workers_(starts_workers), rounds_done_(size - 1) {}

team* team::led_by_caller() { return led_team; }

void team::lead() {
  threads_in_teams += size_;
  outer_ = std::exchange(led_team, this);
}

void team::serve(int worker) {
  const saved_float_state own;
  for (event_count& done = rounds_done_[worker - 1];; done.advance()) {
    orders_.round.await(done.value() + 1, spinning_time());
    if (orders_.threads == 0) return;
    orders_.tasks.work(worker, orders_.threads);
  }
}

void team::dismiss() {
  led_team = outer_;
  orders_.threads = 0;
  orders_.round.advance();
  threads_in_teams -= size_;
}

void team::run(const task_set::handle& tasks) {
  // A task may launch too.
  if (std::exchange(is_running_, true)) return tasks.work(0, 1);
  run_on_workers(tasks);
  is_running_ = false;
}

// Generated code has no cancellation point, and a thread may not be cancelled inside a translated region.
void team::run_on_workers(const task_set::handle& tasks) {
  if (std::exchange(lacks_workers_, false)) start_own_workers();
  const int threads = size_;
  const std::uint32_t round = orders_.round.value() + 1;
  orders_.tasks = tasks, orders_.threads = threads;
  orders_.round.advance();
  tasks.work(0, threads);
  await_all(std::span(rounds_done_).first(threads - 1), round, spinning_time());
}

void team::start_own_workers() {
  const helper_thread_scope helpers;
  try {
    for (int worker = 1; worker < size_; ++worker) own_workers_.emplace_back([this, worker] { serve(worker); });
  } catch (const std::system_error&) {
    size_ = 1 + static_cast<int>(own_workers_.size());
  }
}

void allow_standing_team() { sees_regions = true; }

void pause_standing_team() {
  if (!has_new_region.load(std::memory_order_relaxed)) has_new_region = true;
}

bool try_standing_team(const task_set::handle& tasks, int threads) {
  // OpenMP's threads spin for some milliseconds after a region, and yield to nobody.
  constexpr std::chrono::milliseconds quiet_time(100);
  struct standing {
    std::mutex mutex;
    std::optional<team> workers;
    std::optional<std::chrono::steady_clock::time_point> last_region;
    bool is_allowed = omp_get_proc_bind() == omp_proc_bind_false && spinning_time().count() > 0;
    int most_threads = std::min(omp_get_num_procs(), omp_get_thread_limit());
  };
  auto& state = immortal<standing>();
  if (!sees_regions || !state.is_allowed || threads > state.most_threads || omp_in_parallel() != 0) return false;
  const std::unique_lock lock(state.mutex, std::try_to_lock);
  if (!lock) return false;
  if (has_new_region.load(std::memory_order_relaxed))
    has_new_region = false, state.last_region = std::chrono::steady_clock::now();
  if (state.last_region && std::chrono::steady_clock::now() < *state.last_region + quiet_time) return false;
  state.last_region.reset();
  if (!state.workers) state.workers.emplace(threads, true);
  if (state.workers->size() != threads) return false;
  state.workers->run(tasks);
  return true;
}

} // namespace pcc::runtime::cpu
