/* What a translated OpenMP loop calls. Programs do not use it directly.
 *
 *   switch (pcc_openmp_begin(...) ? pcc_openmp_end(launch) : pcc_openmp_has_run()) case 0:
 *   #pragma omp for
 *   for (...)
 *
 * One thread launches all the iterations. If it declines, all threads go on to the directive.
 */
#ifndef PCC_OPENMP_H
#define PCC_OPENMP_H

#include <pcc/abi.h>

/* NOLINTBEGIN(modernize-*,performance-enum-size): this header is C. */

#ifdef __cplusplus
extern "C" {
#endif

enum pcc_openmp_flags {
  /* One of these says who would run the iterations. */
  PCC_OPENMP_NEW_TEAM,
  PCC_OPENMP_NEW_LEAGUE,
  PCC_OPENMP_CURRENT_TEAM, /* all its threads make the call */
  PCC_OPENMP_CURRENT_LEAGUE,
  PCC_OPENMP_TASKS,
  PCC_OPENMP_BINDING = 7,

  PCC_OPENMP_OFFLOADS = 8,
  PCC_OPENMP_DEPENDS = 16,      /* it may have to wait for earlier tasks */
  PCC_OPENMP_NEEDS_THREADS = 32 /* no kernel keeps the order that a team of one thread promises */
};

/* Returns 1 to the thread that must launch. `teams`, `threads` and `limit` are the values of `num_teams`, `num_threads`
 * and `thread_limit`, or 0. Nothing is launched unless `obstacle` is empty, and the team's threads agree on each of the
 * `inputs`. Those follow, each as a name, an address and an unsigned long size, which is 0 if the addresses must be
 * equal. */
PCC_API int pcc_openmp_begin(const char* where, int flags, long teams, long threads, long limit, const char* obstacle,
                             int inputs, ...);
PCC_API int pcc_openmp_end(int launched);
/* For the other threads: whether the loop has been launched. */
PCC_API int pcc_openmp_has_run(void);

/* What OpenMP's routines of these names would tell the loop that the calling thread launches. */
typedef struct pcc_openmp_answers {
  int thread_num, num_threads, team_num, num_teams;
} pcc_openmp_answers;
PCC_API pcc_openmp_answers* pcc_openmp_ask(void);
#define pcc_openmp_thread_num (pcc_openmp_ask()->thread_num)
#define pcc_openmp_num_threads (pcc_openmp_ask()->num_threads)
#define pcc_openmp_team_num (pcc_openmp_ask()->team_num)
#define pcc_openmp_num_teams (pcc_openmp_ask()->num_teams)

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*,performance-enum-size) */

#endif
