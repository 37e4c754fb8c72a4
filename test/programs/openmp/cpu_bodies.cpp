// What a [[parallel("cpu")]] body calls sees OpenMP as in the serial program, wherever the loop itself runs.
// FLAGS: --openmp %S/Inputs/callees.cpp
// DEVICES: cpu
// ENV: OMP_NUM_THREADS=3 OMP_STACKSIZE=32M
// AGAIN: PCC_TRACKING=off OMP_NUM_THREADS=3,1
// WARNS: loop runs in order, since it reaches an OpenMP worksharing loop or omp_get_thread_num
#include "case.hpp"

#include <omp.h>
#include <pcc/pcc.hpp>
#include <pthread.h>

#include <atomic>
#include <numeric>
#include <thread>
#include <vector>

void add_by_all_schedules(int* values, int count);
int through_own_scratch(int value);
int through_scratch_of(int thread, int value);
bool blocks_signals_on_deep_stack();

constexpr int rows = 7, length = 1000, calls = 50;

void worksharing() {
  std::vector<int> values(rows * length);
  [[parallel("cpu", "independent")]] for (int row = 0; row < rows; ++row)
    add_by_all_schedules(&values[row * length], length);
  REQUIRE(std::accumulate(values.begin(), values.end(), 0) == rows * (111 * length + 2000));
}

void thread_numbers(int first = 0) {
  int wrong = 0;
  [[parallel("cpu", "independent")]] for (int i = first; i < first + calls; ++i)
    wrong += through_own_scratch(i) != i;
  [[parallel("cpu", "independent")]] for (int i = first; i < first + calls; ++i)
    wrong += through_scratch_of(omp_get_thread_num(), i) != i;
  REQUIRE(wrong == 0);
}

/// No iteration ends before each has a thread.
void stacks_and_signals() {
  const pthread_t caller = pthread_self();
  std::atomic<int> arrived = 0;
  [[parallel("cpu", "independent")]] for (int i = 0; i < 3; ++i) {
    ++arrived;
    while (arrived < 3) std::this_thread::yield();
    REQUIRE(pthread_self() == caller || !blocks_signals_on_deep_stack());
  }
}

int main() {
  worksharing(), thread_numbers(), stacks_and_signals();
#pragma omp parallel
  thread_numbers(calls * omp_get_thread_num());
}
