// With --openmp, a loop that no device can run stays OpenMP, and a warning says why.
// RUN: %pcc --openmp --verify %s -- -std=c++20 -fopenmp -Xclang -verify-ignore-unexpected=note
// RUN: %pcc-c++ --openmp %s -o %t 2>&1 | FileCheck %s
// RUN: env PCC_DEVICE=opencl PCC_STATS=%t.json %t && grep -E '"opencl": *1\b' %t.json
// RUN: %pcc-c++ --openmp -w -fsyntax-only %s 2>&1 | count 0
// RUN: %pcc-c++ --openmp -std=c++98 -fsyntax-only %s 2>&1 | grep "stays OpenMP: pcc needs -std=c++11"
extern "C" int omp_get_thread_num();
extern "C" int rand();
int values[100], slots[100], next[4], seed;
#pragma omp threadprivate(seed)

void orphan() {
#pragma omp for // expected-warning {{stays OpenMP: no parallel region in this file calls it}}
  for (int i = 0; i < 100; ++i) values[i] = 0;
}

int main() {
  // CHECK: kept.cpp:[[@LINE+2]]:1: warning: this loop stays OpenMP: a device cannot {{.*}}rand
  // CHECK: kept.cpp:[[@LINE+2]]:{{[0-9]+}}: note: the cause is here
#pragma omp parallel for // expected-warning {{stays OpenMP}}
  for (int i = 0; i < 100; ++i) values[i] = rand();

#pragma omp parallel for // expected-warning {{stays OpenMP: 'seed' is threadprivate}}
  for (int i = 0; i < 100; ++i) values[i] = seed;

  int state[2] = {};
#pragma omp parallel for firstprivate(state) // expected-warning {{stays OpenMP}}
  for (int i = 0; i < 100; ++i) values[i] = state[values[i] & 1] = i;

#pragma omp parallel for // expected-warning {{this use of 'next' needs a lock}}
  for (int i = 0; i < 100; ++i) {
#pragma omp atomic capture
    slots[i] = next[values[i] & 3]++;
  }

#pragma omp parallel for ordered // expected-warning {{an 'ordered' clause}}
  for (int i = 0; i < 100; ++i) values[i] = 0;

#pragma omp taskloop // expected-warning {{pcc does not translate 'omp taskloop'}}
  for (int i = 0; i < 100; ++i) values[i] = 0;

#pragma omp parallel
  {
    const int thread = omp_get_thread_num();
#pragma omp for // expected-warning {{uses 'thread', which may differ between threads}}
    for (int i = 0; i < 100; ++i) values[i] = thread;
  }

#pragma omp parallel
  {
#pragma omp for // expected-warning {{so does the loop on line 53, in the same parallel region}}
    for (int i = 0; i < 100; ++i) values[i] = 0;
#pragma omp for // expected-warning {{stays OpenMP: a device cannot}}
    for (int i = 0; i < 100; ++i) values[i] = rand() < 0;
  }

  int total = 0;
#pragma omp parallel for reduction(+ : total)
  for (int i = 0; i < 100; ++i) total += values[i] + 1;
  return total == 100 && next[0] + next[1] + next[2] + next[3] == 100 ? 0 : 1;
}

void clear() {
#pragma omp for // expected-warning {{stays OpenMP: its parallel region calls 'omp_get_thread_num'}}
  for (int i = 0; i < 100; ++i) values[i] = 0;
}

void clear_in_a_team() {
#pragma omp parallel
  {
    clear();
    slots[omp_get_thread_num() % 100] = 1;
  }
}

extern "C" int omp_in_parallel();

void asks_whether_in_parallel() {
#pragma omp parallel
  {
    const int nested = omp_in_parallel();
#pragma omp for // expected-warning {{uses 'nested', which may differ between threads}}
    for (int i = 0; i < 100; ++i) values[i] = nested;
  }
}

__thread int own[4];

void scatter(int* scratch) {
#pragma omp for // expected-warning {{each thread may have its own 'scratch'}}
  for (int i = 0; i < 100; ++i) scratch[slots[i]] = i, values[i] = scratch[slots[99 - i]];
}

void storage_of_threads() {
#pragma omp parallel
  {
    int* scratch = new int[100];
#pragma omp for // expected-warning {{each thread may have its own 'scratch'}}
    for (int i = 0; i < 100; ++i) scratch[slots[i]] = i, values[i] = scratch[slots[99 - i]];
    delete[] scratch;
  }

  int copy[100] = {};
#pragma omp parallel firstprivate(copy)
#pragma omp for // expected-warning {{each thread may have its own 'copy'}}
  for (int i = 0; i < 100; ++i) copy[slots[i]] = i, values[i] = copy[slots[99 - i]];

#pragma omp parallel private(copy)
  scatter(copy);

#pragma omp parallel for // expected-warning {{'own' is thread_local}}
  for (int i = 0; i < 100; ++i) values[i] = own[0];

  // These are translated: the first writes shared memory, and no iterations of the second meet.
#pragma omp parallel
  {
    int* alias = values;
#pragma omp for
    for (int i = 0; i < 100; ++i) values[slots[i]] = i;
#pragma omp for
    for (int i = 0; i < 100; ++i)
      if (slots[i] > 0) alias[i] += i;
  }
}

void counted() {
#pragma omp for // expected-warning {{an effect that each thread repeats}}
  for (int i = 0; i < 100; ++i) values[i] = 0;
}

void effects_of_threads(int team) {
#pragma omp parallel
  {
    seed = 3;
#pragma omp for // expected-warning {{its parallel region uses 'seed', of which each thread has its own}}
    for (int i = 0; i < 100; ++i) values[i] = 0;
  }

#pragma omp parallel reduction(+ : team)
  {
    ++team;
    counted();
  }
}

void offloaded() {
#pragma omp target
#pragma omp parallel for // expected-warning {{pcc does not translate 'omp target'}}
  for (int i = 0; i < 100; ++i) values[i] = 0;
}
