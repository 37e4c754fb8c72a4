// With --openmp, a loop that no device can run stays OpenMP, and a warning says why.
// RUN: %pcc --openmp --verify %s -- -std=c++20 -fopenmp -Xclang -verify-ignore-unexpected=note
// RUN: %pcc-c++ --openmp --explain %s -o %t 2>&1 | FileCheck %s
// RUN: env PCC_DEVICE=opencl PCC_STATS=%t.json %t 2>&1 | FileCheck %s --check-prefix=RAN
// RUN: grep -E '"opencl": *2\b' %t.json
// RUN: %pcc-c++ --openmp -w -fsyntax-only %s 2>&1 | count 0
// RUN: %pcc-c++ --openmp -std=c++98 -fsyntax-only %s 2>&1 | grep "stays OpenMP: pcc needs -std=c++11"
extern "C" int omp_get_thread_num();
extern "C" int omp_get_num_devices();
extern "C" int rand();
int values[100], slots[100], seed;
#pragma omp threadprivate(seed)

int of_thread() { return omp_get_thread_num(); }
int (*volatile hidden)() = of_thread;

void add(int amount) {
  // RAN: kept.cpp:[[@LINE+1]]: this loop stays OpenMP: its threads have different values in 'amount'
#pragma omp for
  for (int i = 0; i < 100; ++i) values[i] += amount;
}

int main() {
#pragma omp parallel num_threads(2)
  {
    // CHECK: kept.cpp:[[@LINE+2]]:1: warning: this loop stays OpenMP: a device cannot {{.*}}rand
    // CHECK: kept.cpp:[[@LINE+2]]:{{[0-9]+}}: note: the cause is here
#pragma omp for // expected-warning {{stays OpenMP: a device cannot}}
    for (int i = 0; i < 100; ++i) values[i] = rand() < 0;
    add(1);
    add(hidden());
  }

  int total = 0;
#pragma omp parallel for reduction(+ : total)
  for (int i = 0; i < 100; ++i) total += values[i];
  return total == 150 && omp_get_num_devices() == 1 ? 0 : 1;
}

struct numbered {
  numbered() : number(omp_get_thread_num()) {}
  int number;
};

int in_team(int i) { return 2 * i; }
#pragma omp declare variant(in_team) match(construct = {parallel})
int varying(int i) { return i; }

void clauses(int (&state)[2], numbered own) {
#pragma omp parallel for // expected-warning {{stays OpenMP: each thread may have another value in 'seed'}}
  for (int i = 0; i < 100; ++i) values[i] = seed;

#pragma omp parallel for copyin(seed) // expected-warning {{pcc does not translate this 'copyin' clause}}
  for (int i = 0; i < 100; ++i) values[i] = seed;

#pragma omp parallel for firstprivate(state) // expected-warning {{stays OpenMP}}
  for (int i = 0; i < 100; ++i) state[values[i] & 1] = i, values[i] = state[0];

#pragma omp parallel for private(own) // expected-warning {{each thread constructs and destroys its own 'own'}}
  for (int i = 0; i < 100; ++i) values[i] = own.number;

#pragma omp parallel for // expected-warning {{cannot choose among the variants of 'varying'}}
  for (int i = 0; i < 100; ++i) values[i] = varying(i);

#pragma omp parallel for ordered // expected-warning {{an 'ordered' clause}}
  for (int i = 0; i < 100; ++i) values[i] = 0;

#pragma omp parallel for num_threads(++state[0]) // expected-warning {{'num_threads' clause may have an effect}}
  for (int i = 0; i < 100; ++i) values[i] = 0;

#pragma omp parallel for // expected-warning {{a device cannot run 'omp task'}}
  for (int i = 0; i < 100; ++i) {
#pragma omp task
    values[i] = 0;
  }

#pragma omp parallel
  {
#pragma omp for nowait // expected-warning {{its threads may wait for each other with locks or flags}}
    for (int i = 0; i < 100; ++i) values[i] = 0;
#pragma omp flush
  }
}

// CHECK: OpenMP loops translated: 2 of 12
// CHECK: 1 stays OpenMP (line {{[0-9]+}}): an 'ordered' clause makes iterations wait for each other
