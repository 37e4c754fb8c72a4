// Regions on OpenMP's threads.
#pragma once

#include "backends/cpu/task_set.hpp"

namespace pcc::runtime::cpu {

/// The calling thread is thread 0 of a region while this lives. Unlike the block of a `parallel` directive, its scope
/// can be left by unwinding, as when the thread is cancelled.
class openmp_region {
public:
  /// The other threads call `body(state)`. With 0 `threads`, OpenMP chooses how many there are.
  openmp_region(void (*body)(void*), void* state, int threads);
  /// A team of one, to which worksharing directives in the functions that the thread calls then bind.
  openmp_region() : openmp_region([](void* /*state*/) {}, nullptr, 1) {}
  openmp_region(const openmp_region&) = delete;
  openmp_region& operator=(const openmp_region&) = delete;
  ~openmp_region();
};

void run_in_region(const task_set::handle& tasks);

/// For a thread that is in a region already.
void run_as_openmp_tasks(const task_set::handle& tasks);

} // namespace pcc::runtime::cpu
