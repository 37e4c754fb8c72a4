#include "device/timeline.hpp"

#include "support/cancellation.hpp"
#include "support/messages.hpp"

#include <algorithm>

namespace pcc::runtime {
namespace {

constexpr int launches_ahead = 512;

template <class Visit> void for_each_dependence(std::span<const touch> touches, const Visit& visit) {
  for (const touch& each : touches) {
    if (!each.writes) visit(each.memory->write);
    else
      for (int queue = 0; queue < queue_count; ++queue) visit(ticket{queue, each.memory->by_queue[queue]});
  }
}

} // namespace

int timeline::choose_queue(std::span<const touch> touches, bool batched) {
  if (const int open = batch_queue_; batched && open >= 0) return open;
  ticket last;
  for_each_dependence(touches, [&](ticket earlier) {
    if (earlier.number > last.number && earlier.queue < kernel_queues && !is_done(earlier)) last = earlier;
  });
  if (last.number != 0) return last.queue;
  for (int queue = 0; queue < kernel_queues; ++queue)
    if (is_done({queue, queues_[queue].latest})) return queue;
  return static_cast<int>(rotation_++ % kernel_queues);
}

ticket timeline::launch(int queue, std::span<const touch> touches, const command& work, bool batched) {
  std::unique_lock lock(mutex_);
  batched = batched && backend_.has_replay && !is_profiling();
  order(queue, touches, batched && queue == batch_queue_ && batch_.size() < launches_ahead);
  if (batched) {
    batch_.add(work);
    batch_queue_.store(queue, std::memory_order_relaxed);
    return stamp(queue, touches);
  }

  // Some drivers queue without limit, and their memory would grow for as long as the host runs ahead.
  if (queue_state& state = queues_[queue]; ++state.launches % launches_ahead == 0) {
    const ticket earlier{queue, std::exchange(state.checkpoint, milestone_after({queue, state.latest}).number)};
    lock.unlock();
    wait(earlier);
    lock.lock();
    submit_batch();
  }
  clock_.time(queue, deed::kernel, 0, [&] { backend_.launch(queue, work); });
  return stamp(queue, touches);
}

void timeline::flush() {
  const std::lock_guard lock(mutex_);
  submit_batch();
}

void timeline::mark(ticket work) {
  const std::lock_guard lock(mutex_);
  if (batch_queue_ < 0) milestone_after(work);
}

bool timeline::is_idle(const usage& memory) const {
  for (int queue = 0; queue < queue_count; ++queue)
    if (!is_done({queue, memory.by_queue[queue]})) return false;
  return true;
}

void timeline::wait(ticket work) {
  if (is_done(work)) return;
  const account_scope counted(&time_account::waiting);
  const uncancellable waiting;
  queue_state& state = queues_[work.queue];
  milestone target{work.number, nullptr};
  {
    const std::lock_guard lock(mutex_);
    check_usable();
    submit_batch();
    if (!is_latest(work)) target = milestone_after(work);
  }
  if (target.reached) target.reached->wait();
  else backend_.finish(work.queue);
  for (std::uint64_t done = state.done;
       done < target.number && !state.done.compare_exchange_weak(done, target.number););
}

void timeline::wait(const usage& memory) {
  for (int queue = 0; queue < queue_count; ++queue) wait(ticket{queue, memory.by_queue[queue]});
}

void timeline::wait_for_all() {
  for (int queue = 0; queue < queue_count; ++queue) wait(ticket{queue, queues_[queue].latest});
  const std::lock_guard lock(mutex_);
  clock_.collect();
}

void timeline::order(int queue, std::span<const touch> touches, bool keep_batch) {
  check_usable();
  if (!keep_batch) submit_batch();
  for_each_dependence(touches, [&](ticket earlier) { order_after(queue, earlier); });
}

// A wait goes ahead of a batch that is still held back. That is early, but the awaited work is already submitted.
void timeline::order_after(int queue, ticket earlier) {
  std::uint64_t& awaited = queues_[queue].awaited[earlier.queue];
  if (earlier.queue == queue || awaited >= earlier.number || is_done(earlier)) return;
  const milestone& after = milestone_after(earlier);
  backend_.enqueue_wait(queue, *after.reached);
  awaited = after.number;
}

ticket timeline::stamp(int queue, std::span<const touch> touches) {
  const ticket made{queue, ++count_};
  queues_[queue].latest.store(made.number, std::memory_order_release);
  for (const touch& each : touches) {
    if (each.writes) *each.memory = {.write = made};
    each.memory->by_queue[queue] = made.number;
  }
  return made;
}

const timeline::milestone& timeline::milestone_after(ticket work) {
  constexpr std::size_t most_milestones = 32;
  queue_state& state = queues_[work.queue];
  const auto found = std::ranges::lower_bound(state.milestones, work.number, {}, &milestone::number);
  if (found != state.milestones.end()) return *found;
  if (state.milestones.size() == most_milestones) state.milestones.pop_front();
  return state.milestones.emplace_back(state.latest.load(), backend_.record(work.queue));
}

void timeline::submit_batch() {
  if (batch_queue_.load(std::memory_order_relaxed) < 0) return;
  try {
    batch_.submit(backend_, batch_queue_.exchange(-1));
  } catch (const error& cause) {
    lost_ =
        concat("a loop in a pcc::graph failed, and what ", backend_.properties.id, " holds is lost: ", cause.what());
    check_usable();
  }
}

void timeline::check_usable() const {
  if (!lost_.empty()) throw error(lost_);
  check_reachable();
}

void timeline::check_reachable() const {
  if (!is_reachable())
    throw error(concat(backend_.properties.id, " and the data on it stayed with the parent process at fork()"));
}

} // namespace pcc::runtime
