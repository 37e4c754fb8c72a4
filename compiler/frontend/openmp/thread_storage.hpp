// Whether one thread may take all the iterations of a loop, given what each thread has for itself.
#pragma once

#include "frontend/lower/lower.hpp"
#include "frontend/openmp/team.hpp"
#include "frontend/openmp/thread_numbers.hpp"
#include "parallelise/parallel_loop.hpp"

namespace pcc::frontend {

/// A variable that the launch takes from one thread, once the team has found that all agree on it.
struct team_input {
  const clang::ValueDecl* variable = nullptr; ///< null for `this`
  bool is_same_object = false;                ///< equal bytes are not enough
};

/// What a thread has for itself must be scratch, a partial result, or the same in all. Throws ir::refusal.
/// `relies_on_shares` says that other code in the file may count on which thread gets which iteration.
std::vector<team_input> check_thread_storage(const loop_construct& construct, const thread_numbers& numbers,
                                             bool relies_on_shares, const lowered_loop& lowered,
                                             const parallelise::parallel_loop& compiled);

} // namespace pcc::frontend
