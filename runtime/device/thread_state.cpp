#include "device/thread_state.hpp"

#include "execute/loop.hpp"
#include "support/critical_section.hpp"
#include "support/failure.hpp"
#include "support/process.hpp"

#include <pthread.h>

namespace pcc::runtime {

// A key's destructor runs after those of thread_local objects, and never on the main thread. So the state is there for
// any destructor that runs a loop.
thread_state& start_thread() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void* state) {
      // Whoever joins the thread may read a clock next.
      static_cast<thread_state*>(state)->unseen.finish();
      delete static_cast<thread_state*>(state);
      own_state = nullptr;
    });
    return made;
  }();
  watch_for_exit();
  own_state = new thread_state;
  pthread_setspecific(key, own_state);
  return *own_state;
}

void activity::add(const device& on, ticket work) {
  std::atomic<std::uint64_t>& latest = latest_[on.index][work.queue];
  for (std::uint64_t known = latest; known < work.number && !latest.compare_exchange_weak(known, work.number););
}

void activity::wait_for_devices() {
  for (int index = 0; index < most_devices; ++index)
    for (int queue = 0; queue < queue_count; ++queue)
      if (const std::uint64_t number = latest_[index][queue]; number != 0 && device_at(index).queues.is_reachable())
        device_at(index).queues.wait(ticket{queue, number});
}

void unseen_work::finish() noexcept {
  const std::string* place = std::exchange(latest_place_, nullptr);
  if (place == nullptr || has_finished_work()) return;
  const critical_scope in_a_driver;
  try {
    launches_.wait_for_devices();
  } catch (...) {
    end_program(*place + "this loop or an earlier one failed: " + current_exception_text());
  }
}

thread_state::thread_state() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  void* lowest = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  stack = range_at(lowest, static_cast<std::int64_t>(size));
}

thread_state::~thread_state() = default;

} // namespace pcc::runtime
