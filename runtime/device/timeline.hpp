// The order of work on one device's queues.
//
// Every piece of work gets a rising number. Events are made only when something has to wait, so a chain of launches
// on one queue costs nothing but the launches.
#pragma once

#include "device/batch.hpp"
#include "device/device_clock.hpp"
#include "support/critical_section.hpp"
#include "support/process.hpp"

#include <atomic>
#include <deque>
#include <mutex>

namespace pcc::runtime {

/// A piece of work, and all that came before it on its queue. Number 0 is always done.
struct ticket {
  int queue = 0;
  std::uint64_t number = 0;
};

/// The latest work on a block of memory.
struct usage {
  std::array<std::uint64_t, queue_count> by_queue{};
  ticket write;
};

struct touch {
  usage* memory;
  bool writes;
};

class timeline {
public:
  explicit timeline(driver& backend) : backend_(backend) {}

  /// The queue on which a kernel would wait least.
  int choose_queue(std::span<const touch> touches, bool batched);

  /// Calls `enqueue`, to put work on `queue` behind whatever it depends on.
  template <class Enqueue> ticket submit(int queue, std::span<const touch> touches, const Enqueue& enqueue) {
    const std::lock_guard lock(mutex_);
    order(queue, touches, false);
    enqueue();
    return stamp(queue, touches);
  }
  /// The same, for a copy between the host and the device.
  template <class Enqueue>
  ticket transfer(deed way, std::int64_t bytes, int queue, std::span<const touch> touches, const Enqueue& enqueue) {
    return submit(queue, touches, [&] { clock_.time(queue, way, bytes, enqueue); });
  }
  /// With `batched`, the launch is held back until `flush`, or until anything else happens on the device.
  ticket launch(int queue, std::span<const touch> touches, const command& work, bool batched);
  void flush();

  /// Lets others wait for long work without waiting for what follows it on its queue.
  void mark(ticket work);

  [[nodiscard]] bool is_done(ticket work) const {
    return queues_[work.queue].done.load(std::memory_order_acquire) >= work.number;
  }
  [[nodiscard]] bool is_idle(const usage& memory) const;
  [[nodiscard]] bool is_latest(ticket work) const { return queues_[work.queue].latest == work.number; }
  /// False in the child of a fork.
  [[nodiscard]] bool is_reachable() const { return generation_ == fork_generation(); }
  /// Throws pcc::error unless it is.
  void check_reachable() const;
  void wait(ticket work);
  void wait(const usage& memory);
  /// Also completes the profile.
  void wait_for_all();

private:
  struct milestone {
    std::uint64_t number;
    std::shared_ptr<event> reached;
  };
  struct queue_state {
    std::atomic<std::uint64_t> latest = 0, done = 0;
    std::array<std::uint64_t, queue_count> awaited{}; ///< How far this queue has waited for each of the others.
    std::deque<milestone> milestones;
    int launches = 0;
    std::uint64_t checkpoint = 0;
  };

  void order(int queue, std::span<const touch> touches, bool keep_batch);
  void order_after(int queue, ticket earlier);
  ticket stamp(int queue, std::span<const touch> touches);
  const milestone& milestone_after(ticket work);
  void submit_batch();
  void check_usable() const;

  driver& backend_;
  critical<std::mutex> mutex_;
  std::array<queue_state, queue_count> queues_;
  std::uint64_t count_ = 0;
  std::atomic<unsigned> rotation_ = 0;
  batch batch_;
  device_clock clock_{backend_};
  std::atomic<int> batch_queue_ = -1;
  std::string lost_; ///< Why work that was accepted never ran.
  int generation_ = fork_generation();
};

} // namespace pcc::runtime
