// Launches in a region run on the region's threads and create none, wherever the region itself runs.
// FLAGS: --openmp -fopenmp -ldl
// DEVICES: cpu
// ENV: OMP_NUM_THREADS=4
// AGAIN: OMP_NUM_THREADS=2 OMP_NUM_THREADS=4,1 OMP_WAIT_POLICY=passive OMP_THREAD_LIMIT=3 OMP_PROC_BIND=true
#include "case.hpp"

#include <dlfcn.h>
#include <omp.h>
#include <pcc/pcc.hpp>

#include <atomic>
#include <thread>
#include <vector>

std::atomic<int> created = 0;

extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*),
                              void* argument) noexcept {
  ++created;
  const auto next = reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  return next(thread, attributes, start, argument);
}

constexpr int large = 200'000, small = 10;

void orphan(std::vector<long>& values) {
#pragma omp for
  for (std::size_t i = 0; i < values.size(); ++i) values[i] += 1;
}

void sweep(int size, int steps, bool wanted = true, void (*last)() = nullptr) {
  std::vector<long> values(size);
  long total = 0;
#pragma omp parallel if (wanted)
  {
    for (int step = 0; step < steps; ++step) {
#pragma omp for
      for (int i = 0; i < size; ++i) values[i] += i;
      orphan(values);
    }
#pragma omp for reduction(+ : total)
    for (int i = 0; i < size; ++i) total += values[i];
#pragma omp master
    if (last != nullptr) last();
  }
  REQUIRE(total == long{steps} * size * (size + 1) / 2);
}

template <class Action> int threads_created_by(const Action& action) {
  const int before = created;
  action();
  return created - before;
}

int main() {
  sweep(large, 1);
  REQUIRE(threads_created_by([] { sweep(large, 20); }) == 0);
  REQUIRE(threads_created_by([] { sweep(large, 20, false); }) == 0);
  REQUIRE(threads_created_by([] { sweep(large, 1, true, [] { sweep(large, 20); }); }) == 0);
  REQUIRE(threads_created_by([] { sweep(small, 20); }) == 0);

#pragma omp parallel
  if (omp_get_thread_num() >= 0) sweep(large, 2);
  {
    const std::jthread first([] { sweep(large, 10); }), second([] { sweep(large, 10); });
  }

  sweep(large, 1, true, [] { std::exit(0); });
  return 1;
}
