#include "device/thread_state.hpp"

#include "support/critical_section.hpp"
#include "support/failure.hpp"
#include "support/process.hpp"
#include "support/settings.hpp"

#include <pthread.h>

namespace pcc::runtime {

int current_placement() {
  if (const int scoped = this_thread().placement; scoped != detail::from_settings) return scoped;
  static const int from_settings =
      current_settings().is_serial ? detail::on_cpu : find_placement(current_settings().device);
  return from_settings;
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
  watch_for_exit();
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  void* lowest = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  stack = range_at(lowest, static_cast<std::int64_t>(size));
}

// Whoever joins the thread may read a clock next.
thread_state::~thread_state() { unseen.finish(); }

} // namespace pcc::runtime
