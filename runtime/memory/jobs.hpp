// Work that waits its turn on the host: host tasks, and loops that depend on them. Worker threads run it.
#pragma once

#include "device/thread_state.hpp"
#include "memory/access_region.hpp"
#include "support/failure.hpp"

#include <vector>

namespace pcc::runtime {

struct job {
  job() = default;
  job(const job&) = delete;
  job& operator=(const job&) = delete;
  virtual ~job() = default;

  virtual void run() = 0;
  /// Starts the message of its failure.
  [[nodiscard]] virtual std::string name() const = 0;

  bool is_loop = false;
  std::vector<access_region> regions; ///< Each has an owner.
};

/// Runs it when the earlier jobs that conflict with it are over. If one of them fails to write what it needs, it fails
/// with that one.
void submit(std::unique_ptr<job> work);

bool has_had_jobs();
/// Whether `await_jobs` would wait or throw.
bool has_conflict(const access_region& wanted);
/// Waits for the jobs that conflict with these regions. Throws pcc::error if one failed to write what they touch.
void await_jobs(std::span<const access_region> regions);
/// The same for all loops on a storage, but not for tasks.
void await_deferred_loops(storage& data);
void await_jobs_of(const activity& owner);
void await_all_jobs();
/// From now on a worker ends when it finds no job. Workers run the program's code, so they keep the process alive.
void dismiss_idle_workers();

} // namespace pcc::runtime
