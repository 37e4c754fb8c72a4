#include "support/process.hpp"
#include "support/critical_section.hpp"

#include <cxxabi.h>
#include <pcc/error.hpp>
#include <pthread.h>

#include <algorithm>
#include <chrono>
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
constinit exit_handlers at_exit;
std::atomic<bool> exiting = false, finished_work = false;
std::atomic<int> visitors = 0;
thread_local int own_visits = 0;
thread_local int cancel_state_outside_visits = PTHREAD_CANCEL_ENABLE;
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
      if (!is_replacing) at_exit.finish_work();
    };
    abi::__cxa_atexit(handler, nullptr, &handle);
  }
};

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
  if (finished_work) {
    --own_visits, --visitors;
    throw error("the program is exiting");
  }
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_outside_visits);
}

device_visit::~device_visit() {
  if (--own_visits > 0) return;
  --visitors;
  pthread_setcancelstate(cancel_state_outside_visits, nullptr);
}

bool has_finished_work() { return finished_work; }
bool is_forking() { return forks; }
int fork_generation() { return generation; }
bool is_exiting() { return exiting.load(std::memory_order_relaxed); }
void watch_for_exit() { static thread_local const exit_watch watch; }
void finish_work_at_exit() { std::atexit(at_exit.leave_devices); }
void set_exit_handlers(exit_handlers handlers) { at_exit = handlers; }

void begin_fork() {
  enter_critical_section();
  while (!try_to_lock_all()) std::this_thread::yield();
  forks = true;
}

void enter_child(bool leaves_state_behind) {
  if (leaves_state_behind) ++generation;
  visitors = std::min(own_visits, 1);
}

void end_fork() {
  auto& list = immortal<mutex_list>();
  for (std::mutex* each : list.all) each->unlock();
  list.mutex.unlock();
  forks = false;
  leave_critical_section();
}

void end_device_visits() {
  finished_work = true;
  while (visitors > std::min(own_visits, 1)) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void mark_exiting() { exiting = true; }

} // namespace pcc::runtime
