// The C library hands the kernel locks, paths and results that share a page with an array.
//
// RUN: %pcc-c++ --no-spirv -std=c++20 -O1 %s -o %t && env PCC_DEVICE=opencl timeout 120 %t
#include "Inputs/stirred.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <ctime>
#include <memory>
#include <mutex>
#include <thread>

struct simulation {
  void step() { stir(values.data(), values.size()); }

  std::mutex mutex;
  std::condition_variable changed;
  bool is_over = false;
  timespec time{};
  rusage usage{};
  char command[8] = "true";
  std::array<unsigned, 20'000> values{};
};

void results_and_paths(simulation& s) {
  REQUIRE((s.step(), clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &s.time)) == 0);
  REQUIRE((s.step(), getrusage(RUSAGE_SELF, &s.usage)) == 0);
  REQUIRE((s.step(), std::system(s.command)) == 0);
}

/// A signal makes the kernel look at the condition again.
void interrupted_wait(simulation& s) {
  std::signal(SIGUSR1, [](int /*signal*/) {});
  std::jthread waiter([&] {
    std::unique_lock lock(s.mutex);
    s.changed.wait(lock, [&] { return s.is_over; });
  });
  for (int round = 0; round < 20; ++round) usleep(1000), s.step(), pthread_kill(waiter.native_handle(), SIGUSR1);
  const std::lock_guard lock(s.mutex);
  s.is_over = true;
  s.changed.notify_all();
}

void contended_lock(simulation& s) {
  const auto work = [&] {
    for (int round = 0; round < 300; ++round) {
      const std::lock_guard lock(s.mutex);
      s.step(), s.step();
    }
  };
  const std::array<std::jthread, 3> threads{std::jthread(work), std::jthread(work), std::jthread(work)};
}

void timer_on_a_thread() {
  static stirred data;
  static std::atomic<int> verdict = 0;
  data.stir();
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD;
  event.sigev_value.sival_int = 5;
  event.sigev_notify_function = [](sigval given) { verdict = data.is_right() ? given.sival_int : -1; };
  timer_t timer{};
  const itimerspec soon{{}, {0, 1000}};
  REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 && timer_settime(timer, 0, &soon, nullptr) == 0);
  while (verdict == 0) usleep(1000);
  REQUIRE(verdict == 5);
}

/// Locked pages cannot be given back to the system, so they keep their old values.
void locked_memory() {
  for (int round = 0; round < 3; ++round) {
    auto* values = static_cast<unsigned*>(std::calloc(8192, sizeof(unsigned)));
    mlock2(values, 8192 * sizeof(unsigned), MLOCK_ONFAULT);
    REQUIRE(values[5000] == 0);
    stir(values, 8192);
    REQUIRE(values[5000] == 5000);
    std::free(values);
  }
}

int main() {
  for (const auto use : {results_and_paths, interrupted_wait, contended_lock}) use(*std::make_unique<simulation>());
  timer_on_a_thread();
  locked_memory();
}
