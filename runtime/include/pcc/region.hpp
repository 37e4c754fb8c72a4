// Keeps the threads of a translated OpenMP region for its launches. Programs do not use it directly.
//
// It comes first in a translated file, ahead of the user's feature macros, so it includes no library header.
#pragma once

#include "generated.hpp"

extern "C" int pcc_thread_number() __asm__("omp_get_thread_num");

PCC_GENERATED_BEGIN
namespace pcc {
namespace detail {

/// Outlives a parallel region of `team_size` threads, in which each has a `team_member`.
struct parallel_region {
  explicit parallel_region(bool is_parallel) : team(pcc_open_team(is_parallel, &team_size)) {}
  parallel_region(const parallel_region&) = delete;
  parallel_region& operator=(const parallel_region&) = delete;
  ~parallel_region() { pcc_close_team(team); }

  int team_size;
  pcc_team* const team;
};

/// Thread 0 goes on, to run the user's region. The others stay in the constructor until it has.
struct team_member {
  explicit team_member(const parallel_region& of) : team(of.team), thread_number(pcc_thread_number()) {
    pcc_join_team(team, thread_number, pcc_team_size());
  }
  team_member(const team_member&) = delete;
  team_member& operator=(const team_member&) = delete;
  ~team_member() {
    if (thread_number == 0) pcc_dismiss_team(team);
  }

  pcc_team* const team;
  const int thread_number;
};

/// For a loop in a region that keeps its threads. Thread 0 takes all iterations, between two barriers, and the others
/// stay in the constructor until it has run them.
struct shared_loop {
  shared_loop() : team(adopt_team()) { pcc_join_team(team, pcc_thread_number(), pcc_team_size()); }
  shared_loop(const shared_loop&) = delete;
  shared_loop& operator=(const shared_loop&) = delete;
  ~shared_loop() {
    if (pcc_thread_number() == 0) pcc_dismiss_team(team);
#pragma omp barrier
    if (pcc_thread_number() == 0) pcc_close_team(team);
  }

  static pcc_team* adopt_team() {
    pcc_team* made = nullptr;
#pragma omp single copyprivate(made)
    made = pcc_adopt_team(pcc_team_size());
    return made;
  }

  pcc_team* const team;
};

} // namespace detail
} // namespace pcc
PCC_GENERATED_END
