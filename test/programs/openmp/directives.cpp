// OpenMP's loops run on the device with --openmp, and print what g++ -fopenmp makes them print.
// FLAGS: --openmp -fopenmp
// STATS: sum(launches.values()) == 18
#include "case.hpp"

#include <omp.h>
#include <vector>

#define PRAGMA(text) _Pragma(#text)
#define SHARE_LOOP(clauses) PRAGMA(omp for clauses)
#define TEAM _Pragma("omp parallel num_threads(3)")

template <class T> T total_of(const std::vector<T>& values) {
  T total = 1;
#pragma omp parallel for simd reduction(+ : total) schedule(static, 4)
  for (std::size_t i = 0; i < values.size(); ++i) total += values[i];
  return total;
}

void data_clauses(std::vector<long>& out, int n) {
  int i = -1, k = -2;
  long scratch[3] = {7, 8, 9}, last = 0, factor = 3, copied = 5, table[2] = {10, 20};
#pragma omp parallel for private(k, scratch) firstprivate(factor, copied, table) lastprivate(last) default(none)       \
    shared(out, n)
  for (i = 0; i < n; ++i) {
    for (k = 0; k < 3; ++k) scratch[k] = factor * (i + k);
    copied = table[i % 2];
    last = out[i] = scratch[i % 3] + copied;
  }
  show("after", i, k, scratch[0], copied, last, __LINE__);
}

void count(int* bins, long value) {
#pragma omp atomic
  bins[value % 5]++;
}

void shared_updates(const std::vector<long>& values, int n) {
  int bins[5] = {}, odd = 0;
  long highest = 0;
#pragma omp parallel for collapse(2)
  for (int row = 0; row < n / 10; ++row)
    for (int column = 0; column < 10; ++column) {
      const long value = values[row * 10 + column];
      count(bins, value);
#pragma omp atomic update
      odd += value % 2;
#pragma omp critical(record)
      if (value > highest) highest = value;
    }
  show("updates", bins[0], bins[1], bins[4], odd, highest);

  std::vector<long> best(7, -1), at(7);
#pragma omp parallel for
  for (long i = 0; i < 1000; ++i) {
#pragma omp critical
    if (i * 37 % 1009 > best[i % 7]) best[i % 7] = i * 37 % 1009, at[i % 7] = i;
  }
  show("the best of each bin", best, at);
}

void regions(std::vector<long>& values, int n, bool wanted) {
  long total = 0, doubled = 0;
#pragma omp parallel default(none) shared(values, n, total) reduction(+ : doubled) if (wanted)
  {
    long mine = 0;
#pragma omp for nowait
    for (int i = 0; i < n; ++i) mine += values[i];
#pragma omp atomic
    total += mine;
#pragma omp for
    for (int i = 0; i < n; ++i) doubled += 2 * values[i];
  }
  TEAM SHARE_LOOP(schedule(dynamic)) for (int i = 0; i < n; ++i) values[i] += 1;
  show("regions", total, doubled, values[n - 1], __LINE__);
}

long grand_total = 0;

void add_up(const std::vector<long>& values) {
#pragma omp for reduction(+ : grand_total)
  for (std::size_t i = 0; i < values.size(); ++i) grand_total += values[i];
}

void orphans(const std::vector<long>& values) {
#pragma omp parallel num_threads(3)
  add_up(values);
  add_up(values);
#pragma omp parallel num_threads(3)
  if (omp_get_thread_num() >= 0) add_up(values);
  show("orphans", grand_total);
}

int main() {
  const int n = 1000;
  std::vector<long> values(n);
  data_clauses(values, n);
  shared_updates(values, n);
  regions(values, n, true);
  regions(values, n, false);
  orphans(values);
  const auto scale = [&](int by) {
#pragma omp parallel for if (parallel : by > 1)
    for (long& value : values) value *= by;
  };
  for (const int by : {1, 2, 3}) scale(by);
  show("totals", total_of(values), total_of(std::vector<double>(n, 0.5)), omp_get_max_threads() > 0);

  std::vector<int> more(n);
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
#pragma omp simd
    for (int k = 0; k < 1; ++k) more[i + k] = i;
  }
  show("more", total_of(more));
}
