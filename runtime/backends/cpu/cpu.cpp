#include "backends/cpu/cpu.hpp"

#include "backends/cpu/openmp_region.hpp"
#include "backends/cpu/team.hpp"
#include "support/process.hpp"

#include <omp.h>
#include <unistd.h>

#include <fstream>
#include <string>

namespace pcc::runtime::cpu {
namespace {

thread_local constinit bool uses_openmp_tasks = false;

std::string model_name() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);)
    if (line.starts_with("model name") && line.find(": ") != std::string::npos) return line.substr(line.find(": ") + 2);
  return "CPU";
}

} // namespace

pcc::device properties() {
  return {.id = "cpu",
          .name = model_name(),
          .driver = "OpenMP",
          .memory = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)),
          .local_memory = local_memory,
          .compute_units = threads(),
          .max_group_size = max_group_size};
}

int threads() {
  // OpenMP's threads do not survive a fork, and the child would wait for them for ever.
  if (fork_generation() > 0) return 1;
  const team* own = team::led_by_caller();
  return own != nullptr ? own->size() : omp_get_max_threads();
}

int threads_for_users_code() {
  const team* own = team::led_by_caller();
  return (own != nullptr ? own->is_running() : omp_in_parallel() != 0) ? 1 : threads();
}

bool has_threads_for_region() {
  return omp_get_level() == 0 && omp_get_max_threads() > 1 && omp_get_thread_limit() > 1;
}

void share_through_openmp_tasks(bool wanted) { uses_openmp_tasks = wanted; }

void watch_openmp_regions() { allow_standing_team(); }

void note_openmp_region() { pause_standing_team(); }

void run_tasks(std::int64_t count, task_function task, const void* state, code kind) {
  const int available = count <= 1 ? 1 : threads();
  if (available == 1) {
    for (std::int64_t number = 0; number < count; ++number) task(state, number);
    return;
  }
  task_set all(count, task, state, available);
  const task_set::handle& tasks = all.tasks();
  if (team* own = team::led_by_caller()) {
    own->run(tasks);
  } else if (uses_openmp_tasks && omp_in_parallel() != 0) {
    run_as_openmp_tasks(tasks);
  } else if (kind == code::users || !try_standing_team(tasks, available)) {
    // A region for generated code is no reason to keep the standing team idle.
    if (kind == code::users) pause_standing_team();
    // All threads, however few the tasks: libgomp ends those that a team leaves out.
    run_in_region(tasks);
  }
  all.finish();
}

} // namespace pcc::runtime::cpu
