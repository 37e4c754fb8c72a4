// The back end for the host's own threads. It has no memory or queues, so it needs no driver.
#pragma once

#include "backends/cpu/task.hpp"

#include <pcc/devices.hpp>

#include <cstdint>

namespace pcc::runtime::cpu {

inline constexpr int max_group_size = 1024, local_memory = 1 << 20;

pcc::device properties();
int threads();
/// Inside a region or a task it is 1, so that the code keeps the thread number that it has there.
int threads_for_users_code();
/// Whether an OpenMP region that started here would have several threads.
bool has_threads_for_region();

/// Calls `task` for each number below `count`, in the floating-point state of the caller, who gets the flags that they
/// raise. If some throw, the exception of the lowest number is thrown here.
void run_tasks(std::int64_t count, task_function task, const void* state, code kind);

template <class Task> void for_each(std::int64_t count, const Task& task, code kind = code::generated) {
  if (count == 1) return task(0);
  run_tasks(
      count, [](const void* state, std::int64_t number) { (*static_cast<const Task*>(state))(number); }, &task, kind);
}

/// While this is set, the calling thread offers its tasks to the idle threads of the OpenMP region that it is in.
void share_through_openmp_tasks(bool wanted);

/// From now on, `note_openmp_region` is called whenever a region starts in this process.
void watch_openmp_regions();
void note_openmp_region();

} // namespace pcc::runtime::cpu
