// What happens when libpcc is loaded, when the process forks, and when it exits.
#include "device/devices.hpp"
#include "execute/gather.hpp"
#include "execute/gpu_start.hpp"
#include "execute/output.hpp"
#include "inspect/shadow_array.hpp"
#include "memory/jobs.hpp"
#include "memory/registry.hpp"
#include "memory/tracking_start.hpp"
#include "support/background.hpp"
#include "support/failure.hpp"
#include "support/helper_threads.hpp"
#include "support/per_thread.hpp"
#include "support/process.hpp"
#include "support/reports.hpp"

#include <pthread.h>
#include <sys/single_threaded.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace pcc::runtime {
namespace {

bool fork_leaves_state_behind = false;
pid_t first_process = 0;

/// It ends if the main thread does so without ending the process.
struct main_thread {
  ~main_thread() {
    dismiss_idle_workers();
    exit_with_last_program_thread();
  }
};

void before_fork() {
  page_lock::release_all();
  begin_fork();
  // A driver's handles belong to one process, even if it has started no thread.
  fork_leaves_state_behind = __libc_single_threaded == 0 || has_found_devices();
}

void after_fork_in_child() {
  enter_child(fork_leaves_state_behind);
  // The threads that held these are gone.
  if (fork_leaves_state_behind && !is_in_nested_critical_section())
    for (const auto& data : all_storages()) std::construct_at(&data->mutex);
  end_fork();
  forget_helper_scopes();
  per_thread<main_thread>::get();
}

void finish_work() {
  await_all_jobs();
  stop_background_work();
  end_device_visits();
  for (device* each : open_devices()) record_failure_of([&] { each->queues.wait_for_all(); });
}

/// Static destructors may read any array after the drivers are gone, so all data comes home first.
void leave_devices() {
  if (is_exiting()) return;
  finish_work();
  drop_idle_output();
  drop_packed_rows();
  shadow_array::drop_spare();
  for (const auto& data : all_storages()) {
    const std::lock_guard lock(data->mutex);
    for (device* each : open_devices()) record_failure_of([&] { data->evict(*each); });
  }
  finish_work();
  mark_exiting();
}

[[gnu::constructor]] void start_library() {
  set_exit_handlers({finish_work, leave_devices});
  start_tracking();
  watch_for_exit();
  seconds_now();
  first_process = getpid();
  if (gettid() == first_process) per_thread<main_thread>::get();
  pthread_atfork(before_fork, end_fork, after_fork_in_child);
}

[[gnu::destructor]] void end_library() {
  await_all_jobs();
  if (getpid() == first_process) write_reports(), remember_whether_gpu_paid();
  if (!print_unreported_failures()) return;
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

} // namespace
} // namespace pcc::runtime
