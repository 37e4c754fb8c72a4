#include "backends/cpu/openmp_region.hpp"

#include <omp.h>

#include <algorithm>

// GCC's runtime and LLVM's both have these.
extern "C" void GOMP_parallel_start(void (*body)(void*), void* state, unsigned threads); // NOLINT(*-identifier-naming)
extern "C" void GOMP_parallel_end();                                                     // NOLINT(*-identifier-naming)

namespace pcc::runtime::cpu {

openmp_region::openmp_region(void (*body)(void*), void* state, int threads) {
  GOMP_parallel_start(body, state, threads);
}

openmp_region::~openmp_region() { GOMP_parallel_end(); }

void run_in_region(const task_set::handle& tasks) {
  const auto help = [](void* shared) {
    const saved_float_state own;
    static_cast<const task_set::handle*>(shared)->work(omp_get_thread_num(), omp_get_num_threads());
  };
  const openmp_region region(help, const_cast<task_set::handle*>(&tasks), 0);
  tasks.work(0, omp_get_num_threads());
}

void run_as_openmp_tasks(const task_set::handle& tasks) {
  const int threads = std::min(omp_get_num_threads(), omp_get_max_threads());
#pragma omp taskgroup
  {
    for (int helper = 1; helper < threads; ++helper) {
#pragma omp task default(shared) firstprivate(helper)
      {
        const saved_float_state own;
        tasks.work(helper, threads);
      }
    }
    tasks.work(0, threads);
  }
}

} // namespace pcc::runtime::cpu
