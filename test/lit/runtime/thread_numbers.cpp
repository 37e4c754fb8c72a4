// In a program without OpenMP directives, the threads of a [[parallel("cpu")]] loop have different numbers.
// RUN: %pcc-c++ -std=c++20 -O2 -fopenmp -I%S/../../programs %s -o %t
// RUN: env OMP_NUM_THREADS=3 timeout -s KILL 100 %t
#include "case.hpp"

#include <omp.h>

#include <atomic>
#include <thread>

int main() {
  std::atomic<int> arrived = 0, numbers = 0;
  [[parallel("cpu", "independent")]] for (int i = 0; i < 3; ++i) {
    numbers |= 1 << omp_get_thread_num();
    ++arrived;
    while (arrived < 3) std::this_thread::yield();
  }
  REQUIRE(numbers == 0b111);
}
