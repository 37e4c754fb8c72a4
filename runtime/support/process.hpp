// The state of the process as to fork and exit.
#pragma once

#include <atomic>
#include <mutex>

namespace pcc::runtime {

/// The one object of its type. It is never destroyed, since static destructors may still use the runtime.
template <class T> T& immortal() {
  static T& object = *new T;
  return object;
}

/// The mutex of an immortal object. A fork waits for it, so the child finds the object whole.
class process_mutex : public std::mutex {
public:
  process_mutex();
};

/// How many forks lie between the first process and this one, counting only those that left threads or drivers
/// behind.
int fork_generation();

/// Whether the calling thread is inside fork(), and so holds every `process_mutex`.
bool is_forking();

/// Whether the program has begun to exit. Drivers may then be gone.
bool is_exiting();

/// Whether exit() has finished the queued work, after which loops run on the CPU. `is_exiting` follows.
bool has_finished_work();

/// Keeps exit() from ending a driver's compiler under the calling thread, and pthread_cancel from ending that thread
/// inside a driver. Throws pcc::error if it is too late.
class device_visit {
public:
  device_visit();
  device_visit(const device_visit&) = delete;
  device_visit& operator=(const device_visit&) = delete;
  ~device_visit();
};

/// Called when a driver or a thread has started, so that work ends before whatever they registered for exit.
void finish_work_at_exit();

/// If the calling thread calls exit(), work ends before any static object does.
void watch_for_exit();

// ---- For api/lifetime.cpp, which knows all that a fork or an exit involves.

struct exit_handlers {
  void (*finish_work)() = nullptr;   ///< For `watch_for_exit`.
  void (*leave_devices)() = nullptr; ///< For `finish_work_at_exit`.
};
void set_exit_handlers(exit_handlers handlers);

/// From `begin_fork` to `end_fork` the calling thread holds every `process_mutex`.
void begin_fork();
void enter_child(bool leaves_state_behind);
void end_fork();

/// Refuses new visits, and waits for those of other threads.
void end_device_visits();
void mark_exiting();

} // namespace pcc::runtime
