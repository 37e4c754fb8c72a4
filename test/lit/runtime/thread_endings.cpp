// Threads that end by pthread_exit or pthread_cancel, and a process that ends with its last thread.
// RUN: %pcc-c++ -std=c++20 -O2 -I%S/../../programs %s -o %t
// DEFINE: %{run} = OMP_NUM_THREADS=2 timeout -s KILL 100 %t
// RUN: env PCC_DEVICE=cpu %{run} | FileCheck %s
// RUN: env PCC_DEVICE=opencl %{run} | FileCheck %s
// RUN: env PCC_DEVICE=opencl PCC_TRACKING=off %{run} | FileCheck %s
// RUN: not env PCC_DEVICE=cpu %{run} worker 2>&1 | FileCheck --check-prefix=WORKER %s

// CHECK: the last thread is done
// CHECK-NEXT: at exit
// WORKER: error: an iteration of a parallel loop ended its thread
#include "case.hpp"

#include <pcc/pcc.hpp>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <thread>
#include <vector>

constexpr int count = 1 << 20;

void fill_and_check(int value) {
  std::vector<int> values(count), copy(count);
  [[parallel]] for (int i = 0; i < count; ++i) values[i] = value;
  // A guarded read on the stack has the runtime ask what can be read.
  int few[4] = {1, 1, 1, 1};
  const int* volatile hidden = few;
  const int* extra = hidden;
  [[parallel]] for (int i = 0; i < count; ++i) copy[i] = values[i] + (values[i] < 0 ? extra[i] : 0);
  REQUIRE(std::ranges::count(copy, value) == count);
}

bool ends_cancelled(void* (*body)(void*)) {
  pthread_t thread;
  void* result = nullptr;
  pthread_create(&thread, nullptr, body, nullptr);
  pthread_join(thread, &result);
  return result == PTHREAD_CANCELED;
}

std::atomic<int> unwound = 0, completed = 0;
struct witness {
  ~witness() { ++unwound; }
};

void* cancelled_in_loop(void*) {
  const witness outside;
  const pthread_t caller = pthread_self();
  [[parallel("cpu", "independent")]] for (int i = 0; i < 1'000'000; ++i) {
    if (i == 10) pthread_cancel(caller);
    usleep(1000);
  }
  return nullptr;
}

/// A kernel has no cancellation point.
void* cancelled_before_launch(void*) {
  pthread_cancel(pthread_self());
  fill_and_check(2);
  ++completed;
  pthread_testcancel();
  return nullptr;
}

void end_a_worker() {
  const pthread_t caller = pthread_self();
  [[parallel("cpu", "independent")]] for (int i = 0; i < 1'000'000; ++i) {
    if (pthread_self() != caller) pthread_exit(nullptr);
    usleep(1000);
  }
}

int main(int argument_count, char**) {
  if (argument_count > 1) end_a_worker();
  fill_and_check(1);
  REQUIRE(ends_cancelled(cancelled_in_loop) && unwound == 1);
  REQUIRE(ends_cancelled(cancelled_before_launch) && completed == 1);

  pcc::buffer<int> result(1);
  pcc::host_task(pcc::out(result), [](std::span<int> place) { place[0] = 1; });
  pcc::wait();

  std::atexit([] { std::puts("at exit"); });
  std::thread([main_thread = pthread_self()] {
    // It is the program's thread, even with no signals.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    pthread_join(main_thread, nullptr);
    usleep(100'000);
    fill_and_check(3);
    std::puts("the last thread is done");
  }).detach();
  pthread_exit(nullptr);
}
