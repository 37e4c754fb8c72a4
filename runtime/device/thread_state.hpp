// What the runtime knows about one of the program's threads.
#pragma once

#include "device/devices.hpp"
#include "support/per_thread.hpp"

#include <pcc/graph.hpp>

namespace pcc::runtime {

/// The work that `pcc::wait()` waits for. Workers add to it on behalf of the thread that gave them a job.
struct activity {
  void add(const device& on, ticket work);
  void wait_for_devices();
  void ran_on(const device* where) { last_device.store(where, std::memory_order_relaxed); }

  std::atomic<const device*> last_device = nullptr;
  std::atomic<int> jobs = 0;
  std::int64_t job_bytes = 0; ///< What they use, under the scheduler's lock.

private:
  std::array<std::array<std::atomic<std::uint64_t>, queue_count>, most_devices> latest_{};
};

/// Launches on the program's own memory that may not be over, although the program takes them to be.
class unseen_work {
public:
  void add(const device& on, ticket work, const std::string* place) {
    launches_.add(on, work);
    latest_place_ = place;
  }
  /// Ends the program if one has failed.
  void finish() noexcept;

private:
  activity launches_;
  const std::string* latest_place_ = nullptr; ///< Null if there are none.
};

struct thread_state {
  thread_state();
  ~thread_state();

  std::shared_ptr<activity> work = std::make_shared<activity>();
  int placement = detail::from_settings;
  bool demands_specialization = false;

  std::string row_report; ///< From the check of a loop's rows, which comes just before its launch.

  range stack;

  unseen_work unseen;

  detail::graph_record* graph = nullptr;
  device* batching_on = nullptr; ///< Where the graph's launches are held back.
};

inline thread_state& this_thread() { return per_thread<thread_state>::get(); }

/// Where the calling thread's work goes.
int current_placement();

} // namespace pcc::runtime
