// A loop stays OpenMP if the program may rely on which thread gets an iteration.
// RUN: split-file %s %t
// RUN: %pcc --openmp --verify %t/alone.cpp -- -std=c++20 -fopenmp -Xclang -verify-ignore-unexpected=note
// RUN: %pcc --openmp --verify %t/relied_on.cpp -- -std=c++20 -fopenmp -Xclang -verify-ignore-unexpected=note

//--- alone.cpp
extern "C" int omp_get_thread_num();
extern "C" int printf(const char*, ...);
void start_timer();
int values[100], parts[64], rows[64][4], total;

void translated(int scale, bool timing) {
#pragma omp parallel firstprivate(scale)
  {
    const int me = omp_get_thread_num(), twice = 2 * scale;
    int sum = 0, merged = 0, scratch[4];
#pragma omp for
    for (int i = 0; i < 100; ++i) sum += twice * values[i];
#pragma omp for
    for (int i = 0; i < 100; ++i) parts[me] += values[i];
#pragma omp for schedule(static)
    for (int i = 0; i < 100; ++i) merged += values[i];
#pragma omp for
    for (int i = 0; i < 100; ++i) {
      if (timing && me == 0) start_timer();
      for (int k = 0; k < 4; ++k) rows[me][k] = scratch[k] = i + k;
      values[i] = rows[me][3] + scratch[i % 4];
    }
    parts[me] += sum;
#pragma omp atomic
    total += merged;
  }
}

void even_shares(int share) {
#pragma omp parallel
  {
    int sum = 0;
#pragma omp for schedule(static) // expected-warning {{its schedule fixes which iterations change each thread's 'sum'}}
    for (int i = 0; i < 100; ++i) sum += values[i];
#pragma omp critical
    if (sum > total) total = sum;
  }

#pragma omp parallel
  {
    int count = 0;
#pragma omp for // expected-warning {{the program prints what shows which iterations change each thread's 'count'}}
    for (int i = 0; i < 100; ++i) count += values[i];
    printf("%d\n", count);
  }

#pragma omp parallel
  {
    int kept[100] = {};
#pragma omp for // expected-warning {{each thread has its own 'kept', which is neither scratch nor a partial result}}
    for (int i = 0; i < 100; ++i) kept[i] = values[i];
    parts[omp_get_thread_num()] = kept[share];
  }

#pragma omp parallel for num_threads(4) reduction(+ : total) // expected-warning {{how many threads share the loop}}
  for (int i = 0; i < 100; ++i) total = 1;
}

//--- relied_on.cpp
extern "C" int omp_get_thread_num();
int values[100], parts[64];

void count_then_add() {
#pragma omp parallel
  {
    const int me = omp_get_thread_num();
    int sum = 0, free_sum = 0;
#pragma omp for // expected-warning {{another loop in this file may rely on which iterations change each thread's 'sum'}}
    for (int i = 0; i < 100; ++i) sum += values[i];
#pragma omp for schedule(guided)
    for (int i = 0; i < 100; ++i) free_sum += values[i];
    parts[me + 1] = sum + free_sum;
#pragma omp barrier
#pragma omp for // expected-warning {{uses the thread's number for more than to pick scratch or a partial result}}
    for (int i = 0; i < 100; ++i) values[i] += parts[me];
  }

#pragma omp parallel for // expected-warning {{uses the thread's number for more}}
  for (int i = 0; i < 100; ++i) values[i] = omp_get_thread_num();

#pragma omp parallel for // expected-warning {{uses the thread's number for more}}
  for (int i = 0; i < 100; ++i)
    if (omp_get_thread_num() == 1) values[i] = 0;
}
