// What the scheduler of jobs knows about one storage.
#pragma once

#include "support/ranges.hpp"

#include <atomic>
#include <list>
#include <memory>

namespace pcc::runtime {

struct failure;
struct job_node;

struct job_ledger {
  struct claim {
    std::shared_ptr<job_node> by;
    range bytes;
  };
  struct damage {
    std::shared_ptr<failure> cause;
    range bytes;
  };
  std::list<claim> reads, writes;
  std::vector<damage> damaged;
  std::atomic<int> open = 0; ///< The regions of unfinished jobs, plus the size of `damaged`.
};

} // namespace pcc::runtime
