#include "memory/jobs.hpp"

#include "device/thread_state.hpp"
#include "memory/storage.hpp"
#include "support/cancellation.hpp"
#include "support/float_state.hpp"
#include "support/messages.hpp"

#include <cxxabi.h>
#include <unistd.h>

#include <condition_variable>
#include <map>
#include <thread>

namespace pcc::runtime {

struct job_node {
  std::unique_ptr<job> work;
  std::vector<access_region> regions;
  std::vector<std::shared_ptr<storage>> kept;
  std::shared_ptr<activity> owner;
  failure_owner submitter = current_failure_owner();
  int placement = detail::from_settings;
  float_state floats = float_state::current();
  int generation = fork_generation();
  std::int64_t number = 0, bytes = 0;
  int unmet = 0;
  bool is_loop = false, over = false;
  std::vector<std::shared_ptr<job_node>> successors;
};

namespace {

using node_pointer = std::shared_ptr<job_node>;

constinit thread_local bool is_in_job = false;

/// Calls `visit` for each unfinished job that must come before `wanted`.
template <class Visit> void for_each_conflict(const access_region& wanted, const Visit& visit) {
  const job_ledger& ledger = wanted.owner->ledger;
  const auto scan = [&](const std::list<job_ledger::claim>& claims) {
    for (const job_ledger::claim& each : claims)
      if (!each.by->over && each.bytes.overlaps(wanted.where.hull())) visit(each.by);
  };
  scan(ledger.writes);
  if (wanted.writes) scan(ledger.reads);
}

std::shared_ptr<failure> damage_to(const access_region& wanted) {
  job_ledger& ledger = wanted.owner->ledger;
  ledger.open -=
      static_cast<int>(std::erase_if(ledger.damaged, [](auto& each) { return each.cause->reported.load(); }));
  for (const job_ledger::damage& each : ledger.damaged)
    if (each.bytes.overlaps(wanted.where.hull())) return each.cause;
  return nullptr;
}

bool may_conflict(const access_region& wanted) {
  const storage* data = wanted.owner;
  // A job's own regions are in the ledger, and so are those of the jobs that wait for it.
  return data != nullptr && data->ledger.open != 0 && !is_in_job;
}

/// Runs a job on the calling thread, and throws whatever it throws as a pcc::error.
void run_here(job& work) {
  const bool outer = std::exchange(is_in_job, true);
  try {
    work.run();
    is_in_job = outer;
  } catch (const abi::__forced_unwind&) {
    is_in_job = outer;
    throw;
  } catch (...) {
    is_in_job = outer;
    throw error(work.name() + current_exception_text());
  }
}

class scheduler {
public:
  void add(const node_pointer& node) {
    std::unique_lock lock(mutex_);
    finished_.wait(lock, [&] { return !is_far_ahead(*node->owner); });
    if (ready_.size() >= idle_workers_ && workers_ < most_workers_) start_worker();
    for (const access_region& each : node->regions)
      for_each_conflict(each, [&](const node_pointer& earlier) {
        earlier->successors.push_back(node);
        ++node->unmet;
      });
    for (const access_region& each : node->regions) claim(node, each);
    ++unfinished_;
    node->number = submitted_++;
    node->owner->job_bytes += node->bytes;
    ++node->owner->jobs;
    if (node->unmet == 0) make_ready(node);
  }

  bool has_conflict(const access_region& wanted) {
    const std::lock_guard lock(mutex_);
    bool found = damage_to(wanted) != nullptr;
    for_each_conflict(wanted, [&](const node_pointer& /*earlier*/) { found = true; });
    return found;
  }

  void await(const access_region& wanted, bool only_loops = false) {
    const uncancellable waiting;
    std::unique_lock lock(mutex_);
    std::vector<node_pointer> earlier;
    for_each_conflict(wanted, [&](const node_pointer& each) {
      if (each->is_loop || !only_loops) earlier.push_back(each);
    });
    for (const node_pointer& each : earlier) {
      if (each->generation != fork_generation())
        throw error("a task on this data stayed with the parent process at fork()");
      finished_.wait(lock, [&] { return each->over; });
    }
    while (const std::shared_ptr<failure> cause = only_loops ? nullptr : damage_to(wanted))
      cause->throw_if_unreported();
  }

  void await(const activity& owner) {
    if (!can_defer()) return;
    std::unique_lock lock(mutex_);
    finished_.wait(lock, [&] { return owner.jobs == 0; });
  }

  /// Not for later jobs, which other threads may go on submitting for ever.
  void await_submitted() {
    if (!can_defer()) return;
    std::unique_lock lock(mutex_);
    first_later_ = submitted_;
    earlier_ = unfinished_;
    finished_.wait(lock, [&] { return earlier_ == 0; });
  }

  void dismiss_idle_workers() {
    if (!can_defer()) return;
    const std::lock_guard lock(mutex_);
    keeps_idle_workers_ = false;
    wanted_.notify_all();
  }

  /// The child of a fork has no workers, and a job that waited for the one that submits it would never start.
  [[nodiscard]] bool can_defer() const { return generation_ == fork_generation() && !is_in_job; }

private:
  /// Queued jobs keep their buffers alive, so a thread that makes a temporary for each must not run ahead for ever.
  static bool is_far_ahead(const activity& owner) {
    constexpr int always_allowed = 8, most_jobs = 16'384;
    static const std::int64_t most_bytes = sysconf(_SC_PHYS_PAGES) / 4 * sysconf(_SC_PAGESIZE);
    return owner.jobs >= most_jobs || (owner.jobs >= always_allowed && owner.job_bytes > most_bytes);
  }

  static void claim(const node_pointer& node, const access_region& wanted) {
    job_ledger& ledger = wanted.owner->ledger;
    const range bytes = wanted.where.hull();
    // Whatever conflicts with a claim that this one covers also waits for this one, which keeps the lists short.
    if (wanted.writes)
      for (auto* claims : {&ledger.reads, &ledger.writes})
        std::erase_if(*claims, [&](const job_ledger::claim& each) { return bytes.contains(each.bytes); });
    (wanted.writes ? ledger.writes : ledger.reads).push_back({node, bytes});
    ++ledger.open;
  }

  void make_ready(const node_pointer& node) {
    ready_.emplace(node->number, node);
    wanted_.notify_one();
  }

  void start_worker() {
    if (!std::exchange(has_had_workers_, true)) finish_work_at_exit();
    std::thread([this] { serve(); }).detach();
    ++workers_;
    ++idle_workers_;
  }

  void serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      wanted_.wait(lock, [&] { return !ready_.empty() || !keeps_idle_workers_; });
      if (ready_.empty()) break;
      const node_pointer node = std::move(ready_.extract(ready_.begin()).mapped());
      if (--idle_workers_ == 0 && unfinished_ > 1 && workers_ < most_workers_) try_to_start_worker();
      std::shared_ptr<failure> cause;
      for (const access_region& each : node->regions)
        if (!cause && each.reads) cause = damage_to(each);
      lock.unlock();
      cause = execute(*node, std::move(cause));
      lock.lock();
      retire(*node, cause);
      // Freeing a buffer takes other locks, but whoever waits for the job expects its memory back.
      lock.unlock();
      node->kept.clear();
      lock.lock();
      --unfinished_;
      if (node->number < first_later_) --earlier_;
      --node->owner->jobs;
      node->owner->job_bytes -= node->bytes;
      ++idle_workers_;
      finished_.notify_all();
    }
    --workers_;
    --idle_workers_;
  }

  /// Another worker would help, but those there are will do.
  void try_to_start_worker() {
    try {
      start_worker();
    } catch (const std::system_error&) {
      most_workers_ = workers_;
    }
  }

  static std::shared_ptr<failure> execute(job_node& node, std::shared_ptr<failure> cause) {
    thread_state& thread = this_thread();
    thread.work = node.owner;
    thread.placement = node.placement;
    set_failure_owner(node.submitter);
    node.floats.install();
    try {
      if (!cause) run_here(*node.work);
    } catch (const error& thrown) {
      cause = record_failure(thrown.what());
    }
    // What it captured may be a buffer, whose end must not wait for this very job.
    is_in_job = true;
    node.work.reset();
    is_in_job = false;
    return cause;
  }

  void retire(job_node& node, const std::shared_ptr<failure>& cause) {
    node.over = true;
    for (const access_region& each : node.regions) {
      job_ledger& ledger = each.owner->ledger;
      if (cause && each.writes) ledger.damaged.push_back({cause, each.where.hull()});
      else --ledger.open;
      for (auto* claims : {&ledger.reads, &ledger.writes})
        while (!claims->empty() && claims->front().by->over) claims->pop_front();
    }
    for (const node_pointer& later : std::exchange(node.successors, {}))
      if (--later->unmet == 0) make_ready(later);
  }

  process_mutex guard_;
  std::mutex& mutex_ = guard_;
  std::condition_variable wanted_, finished_;
  std::map<std::int64_t, node_pointer> ready_; ///< The oldest goes first, so consumers keep up with producers.
  std::int64_t submitted_ = 0, first_later_ = 0;
  int unfinished_ = 0, earlier_ = 0;
  std::size_t workers_ = 0, idle_workers_ = 0;
  bool has_had_workers_ = false, keeps_idle_workers_ = true;
  std::size_t most_workers_ = std::max(8U, std::thread::hardware_concurrency());
  int generation_ = fork_generation();
};

constinit std::atomic<bool> had_jobs = false;

scheduler& jobs() { return immortal<scheduler>(); }

} // namespace

void submit(std::unique_ptr<job> work) {
  const bool viewed =
      std::ranges::any_of(work->regions, [](const access_region& each) { return each.owner->views > 0; });
  // An open view must be current when the call returns.
  if (viewed || !jobs().can_defer()) {
    await_jobs(work->regions);
    run_here(*work);
    return;
  }

  const auto node = std::make_shared<job_node>();
  node->regions = work->regions;
  node->is_loop = work->is_loop;
  for (const access_region& each : node->regions) {
    node->kept.push_back(each.owner->shared_from_this());
    node->bytes += each.where.bytes();
  }
  node->work = std::move(work);
  node->owner = this_thread().work;
  node->placement = this_thread().placement;
  const std::vector<std::shared_ptr<storage>> kept = node->kept;
  had_jobs = true;
  jobs().add(node);
  for (const access_region& each : node->regions) {
    const std::lock_guard lock(each.owner->mutex);
    each.owner->ready.recall(each.where.hull());
  }
}

bool has_had_jobs() { return had_jobs; }
bool has_conflict(const access_region& wanted) { return may_conflict(wanted) && jobs().has_conflict(wanted); }

void await_jobs(std::span<const access_region> regions) {
  for (const access_region& each : regions)
    if (may_conflict(each)) jobs().await(each);
}

void await_deferred_loops(storage& data) {
  if (const access_region all = region_of(data.bytes(), PCC_READS | PCC_WRITES, &data); may_conflict(all))
    jobs().await(all, true);
}

void await_jobs_of(const activity& owner) {
  if (owner.jobs != 0) jobs().await(owner);
}

void await_all_jobs() { jobs().await_submitted(); }
void dismiss_idle_workers() { jobs().dismiss_idle_workers(); }

} // namespace pcc::runtime
