#include "support/background.hpp"

#include "support/process.hpp"

#include <condition_variable>
#include <deque>
#include <thread>

namespace pcc::runtime {
namespace {

struct background {
  process_mutex mutex;
  std::condition_variable idle;
  std::deque<std::function<void()>> tasks;
  bool running = false, stopped = false;
  int generation = fork_generation();

  void serve() {
    std::unique_lock<std::mutex> lock(mutex);
    while (!tasks.empty() && !stopped) {
      const std::function<void()> task = std::move(tasks.front());
      tasks.pop_front();
      lock.unlock();
      task();
      lock.lock();
    }
    running = false;
    idle.notify_all();
  }
};

} // namespace

void run_in_background(std::function<void()> task) {
  auto& state = immortal<background>();
  const std::lock_guard lock(state.mutex);
  if (state.stopped || state.generation != fork_generation()) return;
  state.tasks.push_back(std::move(task));
  if (state.running) return;
  std::thread([&state] { state.serve(); }).detach();
  state.running = true;
}

void stop_background_work() {
  auto& state = immortal<background>();
  std::unique_lock<std::mutex> lock(state.mutex);
  state.stopped = true;
  if (state.generation == fork_generation()) state.idle.wait(lock, [&] { return !state.running; });
}

} // namespace pcc::runtime
