// What the code of this process asks of OpenMP.
#pragma once

namespace pcc::runtime {

enum class team_use {
  none,     ///< No code has a directive or asks for the size of its team.
  watched,  ///< Some does, and each call of omp_get_thread_num is announced.
  unwatched ///< Some does, and its calls cannot be redirected.
};

/// Looks at the libraries that have been loaded since the last call. `announce` is the same each time.
team_use watch_team_use(void (*announce)());

} // namespace pcc::runtime
