// Times the work on a device's queues, for the profile, without making the host wait for it.
#pragma once

#include "backends/driver.hpp"
#include "support/profile.hpp"

#include <deque>

namespace pcc::runtime {

/// Callers hold the timeline's lock.
class device_clock {
public:
  explicit device_clock(driver& backend) : backend_(backend) {}

  template <class Enqueue> void time(int queue, deed what, std::int64_t bytes, const Enqueue& enqueue) {
    if (!is_profiling()) return enqueue();
    std::shared_ptr<event> start = begin(queue);
    enqueue();
    pending_.push_back({{what, profiled_loop(), bytes}, queue, std::move(start), backend_.record(queue)});
  }

  /// Waits for all but the latest `keep` pieces of work, and adds their times to the profile.
  void collect(std::size_t keep = 0);

private:
  struct measurement {
    interval known;
    int queue;
    std::shared_ptr<event> start, end;
  };

  std::shared_ptr<event> begin(int queue);

  driver& backend_;
  std::deque<measurement> pending_;
  std::shared_ptr<event> origin_;
  double origin_seconds_ = 0;
};

} // namespace pcc::runtime
