// Work that waits its turn on the host: host tasks, and loops that depend on them. Worker threads run it.
#pragma once

#include "memory/use.hpp"
#include "support/failure.hpp"

#include <deque>

namespace pcc::runtime {

struct job {
  job() = default;
  job(const job&) = delete;
  job& operator=(const job&) = delete;
  virtual ~job() = default;

  virtual void run() = 0;
  /// Starts the message of its failure.
  [[nodiscard]] virtual std::string name() const = 0;
  /// Whether it works on the host's copy of this storage.
  [[nodiscard]] virtual bool has_on_host(const storage& /*data*/) const { return false; }

  std::vector<use> uses; ///< Each belongs to a buffer.
};

struct job_node;

/// What the scheduler knows about one buffer, under its own lock.
struct job_ledger {
  struct claim {
    std::shared_ptr<job_node> by;
    range bytes;
  };
  struct damage {
    std::shared_ptr<failure> cause;
    range bytes;
  };
  std::deque<claim> reads, writes;
  std::vector<damage> damaged;
  std::atomic<int> open = 0; ///< Unfinished uses, plus the size of `damaged`.
};

/// Runs it when the earlier jobs that conflict with it are over. If one of them fails to write what it needs, it fails
/// with that one.
void submit(std::unique_ptr<job> work);

/// Whether `await_jobs` would wait or throw.
bool has_conflict(const use& wanted);
/// Waits for the jobs that conflict with these uses. Throws pcc::error if one failed to write what they touch.
void await_jobs(std::span<const use> uses);
void await_jobs_of(const activity& owner);
void await_all_jobs();

} // namespace pcc::runtime
