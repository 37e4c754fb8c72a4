// The life of the process: fork and exit.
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

/// Keeps exit() from ending a driver's compiler under the calling thread. Throws pcc::error if it is too late.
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

} // namespace pcc::runtime
