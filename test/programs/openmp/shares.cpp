// Programs that count for each thread rely on the default schedule, and a directive spares a loop its tests.
// FLAGS: --openmp -fopenmp
// ENV: OMP_NUM_THREADS=4
// AGAIN: OMP_NUM_THREADS=1
#include "case.hpp"

#include <numeric>
#include <omp.h>
#include <vector>

constexpr int n = 100'000;

enum class counting { by_increment, by_call, through_a_copy };

int after(int count) { return count + 1; }

std::vector<int> counts_of_threads(const std::vector<int>& values, counting way) {
  std::vector<int> starts(65);
  if (way == counting::by_increment) {
#pragma omp parallel
    {
      int count = 0;
#pragma omp for
      for (int i = 0; i < n; ++i)
        if (values[i] % 3 == 0) ++count;
      starts[omp_get_thread_num() + 1] = count;
    }
  } else if (way == counting::by_call) {
#pragma omp parallel
    {
      int count = 0;
#pragma omp for
      for (int i = 0; i < n; ++i)
        if (values[i] % 3 == 0) count = after(count);
      starts[omp_get_thread_num() + 1] = count;
    }
  } else {
#pragma omp parallel
    {
      int count = 0;
#pragma omp for
      for (int i = 0; i < n; ++i)
        if (values[i] % 3 == 0) {
          const int more = count + 1;
          count = more;
        }
      starts[omp_get_thread_num() + 1] = count;
    }
  }
  return starts;
}

void count_then_fill(const std::vector<int>& values, counting way) {
  std::vector<int> starts = counts_of_threads(values, way), kept(n);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
#pragma omp parallel
  {
    int next = starts[omp_get_thread_num()];
#pragma omp for
    for (int i = 0; i < n; ++i)
      if (values[i] % 3 == 0) kept[next++] = values[i];
  }
  show("kept", starts.back(), std::reduce(kept.begin(), kept.end(), 0L));
}

void short_rows(std::vector<int>& values) {
  std::vector<int*> rows(n);
  std::vector<long> sums(n);
  for (int i = 0; i < n; ++i) rows[i] = &values[i * 7L % n];
  for (int round = 0; round < 5; ++round) {
#pragma omp parallel for
    for (int i = 0; i < n; ++i) sums[i] += ++rows[i][0];
    std::swap(rows[round], rows[n - 1]);
  }
  show("rows", sums[0], sums[3], sums.back(), values[7]);
}

int main() {
  std::vector<int> values(n);
  std::iota(values.begin(), values.end(), 0);
  for (const counting way : {counting::by_increment, counting::by_call, counting::through_a_copy})
    count_then_fill(values, way);
  short_rows(values);
}
