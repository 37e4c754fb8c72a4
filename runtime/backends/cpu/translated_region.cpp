// The calls that pcc/region.hpp makes.
#include "backends/cpu/cpu.hpp"
#include "backends/cpu/team.hpp"

#include <omp.h>
#include <pcc/abi.h>

#include <algorithm>

struct pcc_team : pcc::runtime::cpu::team {
  using team::team;
};

pcc_team* pcc_open_team(int is_parallel, int* threads) {
  *threads = 1;
  // A region inside another launches on that one's team.
  if (pcc_team::led_by_caller() != nullptr) return nullptr;
  const int size = is_parallel != 0 ? std::min(pcc::runtime::cpu::threads(), omp_get_thread_limit()) : 1;
  auto* team = new pcc_team(size, pcc::runtime::cpu::should_defer_workers());
  *threads = team->threads_wanted();
  return team;
}

pcc_team* pcc_adopt_team(int threads) {
  return threads == 1 && pcc_team::led_by_caller() != nullptr ? nullptr : new pcc_team(threads, false);
}

void pcc_join_team(pcc_team* team, int thread, int threads) {
  if (thread > 0) team->serve(thread);
  else if (team != nullptr) team->lead(threads);
}

void pcc_dismiss_team(pcc_team* team) {
  if (team != nullptr) team->dismiss();
}

void pcc_close_team(pcc_team* team) { delete team; }
