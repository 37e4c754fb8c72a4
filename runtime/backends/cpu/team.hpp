// The threads of a translated OpenMP region. Its leader runs the region, and its workers wait for the leader's tasks.
// A `parallel` directive in there would start a nested team, whose threads libgomp creates anew each time.
#pragma once

#include "backends/cpu/mailbox.hpp"
#include "backends/cpu/task_set.hpp"

#include <thread>

namespace pcc::runtime::cpu {

class team {
public:
  /// With `defers_workers`, it asks OpenMP for none, and starts its own when it first has tasks for them.
  team(int size, bool defers_workers);

  /// The team that the calling thread leads, if any.
  static team* led_by_caller();

  int size() const { return size_; }
  /// How many threads to ask OpenMP for, the leader included.
  int threads_wanted() const { return defers_workers_ ? 1 : size_; }

  /// The leader calls `lead` and in the end `dismiss`. Each worker calls `serve`, which returns after that.
  void lead(int threads_granted);
  void serve(int worker);
  void dismiss();

  void run(task_set& tasks);

private:
  void start_own_workers();

  int size_;
  bool defers_workers_;
  bool is_running_ = false;
  team* outer_ = nullptr; ///< what the leader led before
  std::vector<std::jthread> own_workers_;
  std::vector<mailbox> mailboxes_; ///< of workers 1 and up
};

/// Runs tasks on threads that wait between launches, which takes half the time of starting an OpenMP region. Returns
/// false if they are taken, or might have to compete with OpenMP's threads.
bool try_standing_team(task_set& tasks, int threads);
void pause_standing_team();

} // namespace pcc::runtime::cpu
