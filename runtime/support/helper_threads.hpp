// The threads that the runtime and the drivers start for themselves.
#pragma once

#include "support/float_state.hpp"

#include <array>
#include <csignal>

namespace pcc::runtime {

/// Those that a thread's own code raises.
inline constexpr std::array synchronous_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT};

/// Threads that start while it lives are helpers. They inherit the default floating-point state, and a mask that keeps
/// the program's signals away: a handler that touched tracked memory there would wait for its own thread.
class helper_thread_scope {
public:
  helper_thread_scope();
  helper_thread_scope(const helper_thread_scope&) = delete;
  helper_thread_scope& operator=(const helper_thread_scope&) = delete;
  ~helper_thread_scope();

private:
  sigset_t before_{};
  saved_float_state floats_;
};

/// Called when the main thread ends but the process goes on, as by pthread_exit. A process exits with its last thread,
/// and helpers never end, so this calls exit(0) once only they are left.
void exit_with_last_program_thread() noexcept;
/// For the child of a fork, in which the threads that had them are gone.
void forget_helper_scopes();

} // namespace pcc::runtime
