// Functions whose directives and thread numbers the translator does not see from their callers.
#include <omp.h>
#include <unistd.h>

#include <csignal>

void add_by_all_schedules(int* values, int count) {
#pragma omp for nowait
  for (int i = 0; i < count; ++i) values[i] += 1;
#pragma omp for
  for (int i = 0; i < count; ++i) values[i] += 10;
#pragma omp for schedule(dynamic)
  for (int i = 0; i < count; ++i) values[i] += 100;
#pragma omp single
  values[0] += 1000;
#pragma omp master
  values[1] += 1000;
}

int through_scratch_of(int thread, int value) {
  static volatile int scratch[256];
  scratch[thread] = value;
  usleep(200);
  return scratch[thread];
}

int through_own_scratch(int value) { return through_scratch_of(omp_get_thread_num(), value); }

/// It needs more than a thread's default stack.
bool blocks_signals_on_deep_stack() {
  volatile char frame[12 << 20];
  for (long k = sizeof frame - 1; k >= 0; k -= 4096) frame[k] = 1;
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  return sigismember(&blocked, SIGTERM) == 1;
}
