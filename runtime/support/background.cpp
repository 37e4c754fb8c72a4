#include "support/background.hpp"

#include "support/helper_threads.hpp"
#include "support/process.hpp"
#include "support/profile.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <thread>

namespace pcc::runtime {
namespace {

struct background {
  process_mutex mutex;
  std::condition_variable idle;
  std::deque<std::function<void()>> tasks;
  unsigned running = 0;
  bool stopped = false;
  int generation = fork_generation();

  void serve() {
    leave_out_of_account();
    std::unique_lock<std::mutex> lock(mutex);
    while (!tasks.empty() && !stopped) {
      const std::function<void()> task = std::move(tasks.front());
      tasks.pop_front();
      lock.unlock();
      task();
      lock.lock();
    }
    --running;
    idle.notify_all();
  }
};

} // namespace

void run_in_background(std::function<void()> task) {
  constexpr unsigned most_threads = 8;
  auto& state = immortal<background>();
  const std::lock_guard lock(state.mutex);
  if (state.stopped || state.generation != fork_generation()) return;
  state.tasks.push_back(std::move(task));
  if (state.running >= std::clamp(std::thread::hardware_concurrency() / 2, 1U, most_threads)) return;
  const helper_thread_scope helpers;
  std::thread([&state] { state.serve(); }).detach();
  ++state.running;
}

void stop_background_work() {
  auto& state = immortal<background>();
  std::unique_lock<std::mutex> lock(state.mutex);
  state.stopped = true;
  if (state.generation == fork_generation()) state.idle.wait(lock, [&] { return state.running == 0; });
}

} // namespace pcc::runtime
