// Clauses that have a meaning which the serial loop lacks.
// FLAGS: --openmp -fopenmp -w
// ENV: OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive
// AGAIN: OMP_NUM_THREADS=1
// SERIAL-LAUNCHES: 1-4
#include "case.hpp"

#include <algorithm>
#include <numeric>
#include <omp.h>
#include <vector>

constexpr int n = 20'000;
int from[n], depth[n];

void chain() {
#pragma omp for
  for (int i = 1; i < n; ++i) depth[i] = depth[from[i]] + 1;
}

void promised_orders(bool is_independent) {
  std::iota(from + 1, from + n, 0);
#pragma omp parallel for num_threads(is_independent ? 8 : 1)
  for (int i = 1; i < n; ++i) depth[i] = depth[from[i]] + 2;
  show("one thread", depth[n - 1]);
#pragma omp parallel if (is_independent)
  chain();
  show("no team", depth[n - 1]);
  for (int i = 0; i < n; i += 100) from[i] = i;
#pragma omp parallel for schedule(static, 100)
  for (int i = 0; i < n; ++i) depth[i] = depth[from[i]] + 1;
  show("chunks", std::accumulate(depth, depth + n, 0L));
}

namespace config {
int scale = 3;
}

struct members {
  int term = 39, offset = 5, sum = 1;

  void run() {
#pragma omp parallel for private(term) firstprivate(offset) reduction(+ : sum)
    for (int i = 0; i < n; ++i) term = i % 4 + offset, sum += term;
    show("members", term, offset, sum);
  }
};

void originals() {
  int scale = -1, t = -2, u = -3, row = -4, column = -5, k = -6, last = 0, next = 10;
#pragma omp parallel for private(scale)
  for (int i = 0; i < n; ++i) scale = 10, depth[i] = scale * config::scale;
  show("qualified", scale, depth[7]);
#pragma omp parallel for default(firstprivate) shared(depth)
  for (int i = 0; i < n; ++i) t = i / 2, depth[i] = t;
#pragma omp parallel for collapse(2) lastprivate(last)
  for (row = 0; row < n / 10; ++row)
    for (column = 0; column < 10; ++column) {
      int sum = 0;
#pragma omp parallel for private(u) reduction(+ : sum)
      for (k = 0; k < 3; ++k) u = k * column, sum += u;
      last = depth[row * 10 + column] += sum;
    }
#pragma omp parallel for simd linear(next : 2)
  for (int i = 0; i < n; ++i) depth[i] += next, next += 2;
  show("originals", t, u, row, column, k, last, next, depth[n - 1]);
}

struct extent {
  int low, high;
};
#pragma omp declare reduction(                                                                                         \
        widen:extent : omp_out = {std::min(omp_out.low, omp_in.low), std::max(omp_out.high, omp_in.high)})             \
    initializer(omp_priv = {99, -99})

void reductions() {
  int total = 100, best = 900, sum = 0, all = 0, bins[6] = {1, 1, 1, 1, 1, 1};
  extent range{3, 4};
#pragma omp parallel for reduction(+ : total) reduction(max : best) reduction(widen : range)
  for (int i = 0; i < n; ++i) {
    if (i == 7) total = i, best = i, range = {-i, 1};
  }
#pragma omp parallel for reduction(+ : bins[1 : 4])
  for (int i = 0; i < n; ++i) bins[1 + from[i] % 4] += 2;
#pragma omp parallel num_threads(4) reduction(+ : all)
  {
#pragma omp for reduction(+ : sum)
    for (int i = 0; i < 100; ++i) sum += i;
    all = sum;
  }
  show("reductions", total, best, range.low, range.high, bins, all);
}

void captures_and_tasks() {
  int taken = 0;
  long sum = 0;
  std::vector<int> kept(n);
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    if (i % 3 != 0) continue;
    int slot;
#pragma omp atomic capture
    slot = taken++;
    kept[slot] = i;
  }
#pragma omp parallel
  {
#pragma omp single
    {
      kept[0] += 1;
#pragma omp taskloop shared(kept) reduction(+ : sum)
      for (int i = 0; i < taken; ++i) sum += kept[i];
    }
#pragma omp loop
    for (int i = 0; i < n; ++i) depth[i] = i;
  }
  show("captures", taken, sum, depth[n - 1]);
}

void scans_and_teams() {
  int sum = 5, teams = 0;
#pragma omp parallel for reduction(inscan, + : sum)
  for (int i = 0; i < n; ++i) {
    depth[i] = sum;
#pragma omp scan exclusive(sum)
    sum += from[i] % 3;
  }
#pragma omp target teams distribute num_teams(3) map(teams)
  for (int i = 0; i < n; ++i) {
    if (omp_get_team_num() == 0) teams = omp_get_num_teams();
    depth[i] += 1;
  }
  show("scans", sum, depth[0], depth[n - 1], teams);
}

int main(int count, char**) {
  promised_orders(count > 5);
  members().run();
  originals();
  reductions();
  captures_and_tasks();
  scans_and_teams();
}
