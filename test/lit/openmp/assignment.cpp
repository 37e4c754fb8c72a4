// In a region that keeps its threads, a loop stays OpenMP if the program may rely on which thread gets an iteration.
// RUN: %pcc --openmp --verify %s -- -std=c++20 -fopenmp -Xclang -verify-ignore-unexpected=note
extern "C" int omp_get_thread_num();
extern "C" int omp_get_num_threads();
int elsewhere();
int values[100], parts[64];

void translated(int scale) {
#pragma omp parallel firstprivate(scale)
  {
    const int me = omp_get_thread_num(), *from = values;
    const int twice = 2 * scale;
    int sum = 0;
#pragma omp for schedule(guided)
    for (int i = 0; i < 100; ++i) sum += twice * values[i];
#pragma omp for schedule(static)
    for (int i = 0; i < 100; ++i) values[i] = twice;
    parts[me] = sum + *from;
  }
}

void values_that_differ() {
#pragma omp parallel
  {
    const int me = omp_get_thread_num();
#pragma omp for // expected-warning {{uses 'me', which may differ between threads}}
    for (int i = 0; i < 100; ++i) parts[me] += values[i];
  }

#pragma omp parallel
  {
    int factor = 1, next = 1;
    for (int step = 0; step < 2; ++step) {
      factor = next;
#pragma omp for // expected-warning {{uses 'factor', which may differ}}
      for (int i = 0; i < 100; ++i) values[i] *= factor;
      if (omp_get_thread_num() == 1) next = 2;
    }
  }

#pragma omp parallel
  {
    int offset = 0;
    int* other_name = &offset;
    *other_name = omp_get_thread_num();
#pragma omp for // expected-warning {{uses 'offset', which may differ}}
    for (int i = 0; i < 100; ++i) values[i] = offset;
  }

#pragma omp parallel
  {
    int chosen = 0;
#pragma omp master
    chosen = 1;
#pragma omp for // expected-warning {{uses 'chosen', which may differ}}
    for (int i = 0; i < 100; ++i) values[i] = chosen;
    parts[omp_get_thread_num()] = 0;
  }

#pragma omp parallel
  {
    const int unknown = elsewhere();
#pragma omp for // expected-warning {{uses 'unknown', which may differ}}
    for (int i = 0; i < 100; ++i) values[i] = unknown;
    parts[omp_get_thread_num()] = 0;
  }
}

void even_shares(int share) {
#pragma omp parallel
  {
    int sum = 0;
#pragma omp for schedule(static) // expected-warning {{fixes which iterations change each thread's 'sum'}}
    for (int i = 0; i < 100; ++i) sum += values[i];
    parts[omp_get_thread_num()] = sum;
  }

#pragma omp parallel
  {
    int sum = 0;
#pragma omp for // expected-warning {{fixes which iterations change each thread's 'sum'}}
    for (int i = 0; i < 100; ++i) sum += values[i];
    parts[omp_get_thread_num()] = sum;
  }

#pragma omp parallel
  {
    int sum = 0;
#pragma omp for schedule(guided) // expected-warning {{has a loop that may depend on the thread's number}}
    for (int i = 0; i < 100; ++i) sum += values[i];
    const int first = 100 / omp_get_num_threads() * omp_get_thread_num();
    for (int i = first; i < first + share; ++i) values[i] -= sum;
  }

#pragma omp parallel
  {
    int* const kept = new int[share];
#pragma omp for // expected-warning {{each thread may have its own 'kept', with room for only its share}}
    for (int i = 0; i < 100; ++i) kept[i] = values[i];
    parts[omp_get_thread_num()] = kept[0];
  }
}
