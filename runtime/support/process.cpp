#include "support/process.hpp"

#include "device/devices.hpp"
#include "execute/gather.hpp"
#include "execute/gpu_start.hpp"
#include "execute/output.hpp"
#include "memory/jobs.hpp"
#include "memory/registry.hpp"
#include "support/background.hpp"
#include "support/failure.hpp"
#include "support/reports.hpp"

#include <cxxabi.h>
#include <pthread.h>
#include <sys/single_threaded.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

namespace pcc::runtime {
namespace {

struct mutex_list {
  std::mutex mutex;
  std::vector<std::mutex*> all;
};

int generation = 0;
bool leaves_state_behind = false;
pid_t first_process = 0;
std::atomic<bool> exiting = false, finished_work = false;
std::atomic<int> visitors = 0;
thread_local int own_visits = 0;
constinit thread_local bool forks = false;

/// Takes all the mutexes or none, so that other threads may take them in any order.
bool try_to_lock_all() {
  auto& list = immortal<mutex_list>();
  list.mutex.lock();
  const auto busy = std::ranges::find_if_not(list.all, [](std::mutex* each) { return each->try_lock(); });
  if (busy == list.all.end()) return true;
  std::for_each(list.all.begin(), busy, [](std::mutex* each) { each->unlock(); });
  list.mutex.unlock();
  return false;
}

void before_fork() {
  page_lock::release_all();
  enter_critical_section();
  while (!try_to_lock_all()) std::this_thread::yield();
  forks = true;
  // A driver's handles belong to one process, even if it has started no thread.
  leaves_state_behind = __libc_single_threaded == 0 || has_found_devices();
}

void after_fork() {
  auto& list = immortal<mutex_list>();
  for (std::mutex* each : list.all) each->unlock();
  list.mutex.unlock();
  forks = false;
  leave_critical_section();
}

void after_fork_in_child() {
  if (leaves_state_behind) ++generation;
  visitors = std::min(own_visits, 1);
  // The threads that held these are gone.
  if (leaves_state_behind && !is_in_nested_critical_section())
    for (const auto& data : all_storages()) std::construct_at(&data->mutex);
  after_fork();
}

void finish_work() {
  await_all_jobs();
  stop_background_work();
  finished_work = true;
  while (visitors > std::min(own_visits, 1)) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  for (device* each : open_devices()) record_failure_of([&] { each->queues.wait_for_all(); });
}

/// Static destructors may read any array after the drivers are gone, so all data comes home first.
void leave_devices() {
  if (exiting) return;
  finish_work();
  drop_idle_output();
  drop_packed_rows();
  for (const auto& data : all_storages()) {
    const std::lock_guard lock(data->mutex);
    for (device* each : open_devices()) record_failure_of([&] { data->evict(*each); });
  }
  finish_work();
  exiting = true;
}

/// A driver's compiler makes static objects at any time. Work in flight needs them, but exit() ends the latest first.
/// Before that it ends the calling thread's objects, so a handler that one of those registers comes before all others.
struct exit_watch {
  ~exit_watch() {
    // The thread may just be ending. So that handlers do not pile up, this one replaces the last.
    static char handle = 0;
    static thread_local bool is_replacing = false;
    is_replacing = true;
    abi::__cxa_finalize(&handle);
    is_replacing = false;
    const auto handler = [](void* /*nothing*/) {
      if (!is_replacing) finish_work();
    };
    abi::__cxa_atexit(handler, nullptr, &handle);
  }
};

[[gnu::constructor]] void start() {
  watch_for_exit();
  seconds_now();
  first_process = getpid();
  pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

[[gnu::destructor]] void end() {
  await_all_jobs();
  if (getpid() == first_process) write_reports(), remember_whether_gpu_paid();
  if (!print_unreported_failures()) return;
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

} // namespace

process_mutex::process_mutex() {
  auto& list = immortal<mutex_list>();
  std::unique_lock held(list.mutex, std::defer_lock);
  // A fork holds the list, and will unlock all that are on it.
  if (forks) lock();
  else held.lock();
  list.all.push_back(this);
}

device_visit::device_visit() {
  if (own_visits++ > 0) return;
  ++visitors;
  if (!finished_work) return;
  --own_visits, --visitors;
  throw error("the program is exiting");
}

device_visit::~device_visit() {
  if (--own_visits == 0) --visitors;
}

bool has_finished_work() { return finished_work; }
bool is_forking() { return forks; }
int fork_generation() { return generation; }
bool is_exiting() { return exiting.load(std::memory_order_relaxed); }
void watch_for_exit() { static thread_local const exit_watch watch; }
void finish_work_at_exit() { std::atexit(leave_devices); }

} // namespace pcc::runtime
