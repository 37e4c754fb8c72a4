// Threads that share launches, such as those of an OpenMP region at a loop. The workers wait for the leader's tasks.
// A `parallel` directive in there would start a nested team, whose threads libgomp creates anew each time.
#pragma once

#include "backends/cpu/event_count.hpp"
#include "backends/cpu/task_set.hpp"

#include <thread>

namespace pcc::runtime::cpu {

class team {
public:
  /// With `starts_workers`, it starts threads of its own when it first has tasks for them.
  team(int size, bool starts_workers);

  /// The team that the calling thread leads, if any.
  static team* led_by_caller();

  int size() const { return size_; }

  /// The leader calls `lead` and in the end `dismiss`. Each worker calls `serve`, which returns after that.
  void lead();
  void serve(int worker);
  void dismiss();

  void run(const task_set::handle& tasks);
  bool is_running() const { return is_running_; }

private:
  /// All workers wait on this one cache line. With a line for each, the leader's stores would go out one by one.
  struct alignas(cache_line) orders {
    event_count round;
    task_set::handle tasks;
    int threads = 0; ///< 0 to leave
  };

  void run_on_workers(const task_set::handle& tasks);
  void start_own_workers();

  orders orders_;
  int size_;
  bool lacks_workers_;
  bool is_running_ = false;
  team* outer_ = nullptr; ///< what the leader led before
  std::vector<std::jthread> own_workers_;
  std::vector<padded_event_count> rounds_done_; ///< by workers 1 and up
};

/// Runs tasks on threads that wait between launches, which takes half the time of starting an OpenMP region. Returns
/// false if they are taken, or might have to compete with OpenMP's threads.
bool try_standing_team(const task_set::handle& tasks, int threads);
void allow_standing_team();
void pause_standing_team();

} // namespace pcc::runtime::cpu
