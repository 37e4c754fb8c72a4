// A region keeps its threads, and thread 0 launches its loops.
// FLAGS: --openmp -fopenmp
// ENV: OMP_NUM_THREADS=4
// AGAIN: OMP_NUM_THREADS=1 OMP_NUM_THREADS=3,2 OMP_WAIT_POLICY=passive
// STATS: 6 <= sum(launches.values()) <= 11
// SERIAL-LAUNCHES: 0-1
// WARNS: overlap in memory
#include "case.hpp"

#include <algorithm>
#include <functional>
#include <omp.h>
#include <vector>

constexpr int n = 100'000;

void smallest(const std::vector<double>& speed, double limit) {
  std::vector<double> least(omp_get_max_threads(), 1e30);
  std::vector<int> where(least.size(), -1);
#pragma omp parallel default(none) shared(speed, least, where) firstprivate(limit)
  {
    const double scale = 2 * limit;
    double best = 1e30;
    int at = -1;
    const int me = omp_get_thread_num();
#pragma omp for
    for (int i = 0; i < n; ++i)
      if (scale / speed[i] < best) best = scale / speed[i], at = i;
    least[me] = best;
    where[me] = at;
  }
  const auto best = std::ranges::min_element(least);
  show("smallest", *best, where[best - least.begin()], __LINE__);
}

// What each thread does before a loop is there for it, and each sees the loop's results afterwards.
void every_thread_runs(std::vector<long>& values) {
  std::vector<long> marks(64);
  long total = 0;
  int threads = 0, arrived = 0, agreeing = 0, i;
#pragma omp parallel num_threads(3) private(i)
  {
    marks[omp_get_thread_num()] = 1;
#pragma omp atomic
    ++arrived;
#pragma omp single
    threads = omp_get_num_threads();
    for (int step = 0; step < 2; ++step) {
#pragma omp for schedule(static) nowait
      for (i = 0; i < n; ++i) values[i] = marks[i % threads] + step;
    }
#pragma omp for schedule(static) reduction(+ : total)
    for (i = 0; i < n; ++i) total += values[i];
#pragma omp atomic
    agreeing += total == 2 * n;
  }
  show("threads", threads, arrived, agreeing, total);
}

long add_and_sum(long* to, const long* from, int count, bool wanted = true) {
  std::vector<long> parts(64);
#pragma omp parallel num_threads(3) if (wanted)
  {
    long mine = 0;
#pragma omp for schedule(dynamic) nowait
    for (int i = 0; i < count; ++i) mine += to[i] = from[i] + 1;
    parts[omp_get_thread_num()] = mine;
  }
  return parts[0] + parts[1] + parts[2];
}

int main() {
  std::vector<double> speed(n);
  for (int i = 0; i < n; ++i) speed[i] = 1 + (i * 7919L + 5) % 100'003;
  smallest(speed, 0.5);
  std::vector<long> values(n), copy(n);
  every_thread_runs(values);
  show("sum", add_and_sum(copy.data(), values.data(), n), add_and_sum(copy.data(), values.data(), n, false));

  // The launch is declined, since the arrays overlap. The only iteration's results do not depend on that.
  struct {
    long count = 1, other = 7;
  } cell;
  std::vector<long> parts(64);
  long* const counted = &cell.count;
#pragma omp parallel num_threads(3)
  {
    long mine = 0;
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 1; ++i) mine += (counted[i] = 5) + cell.count;
    parts[omp_get_thread_num()] = mine;
  }
  show("declined", parts[0] + parts[1] + parts[2]);

  // Inside other regions.
  const auto search = [&] { smallest(speed, 2); };
  const std::function<void()> hidden = search;
#pragma omp parallel
  {
#pragma omp for
    for (int i = 0; i < n; ++i) speed[i] += 1;
#pragma omp single
    hidden();
  }
#pragma omp parallel num_threads(2)
#pragma omp critical
  search();
}
