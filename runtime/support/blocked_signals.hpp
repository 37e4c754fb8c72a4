// Keeps the program's signals from the threads that the runtime and the drivers start. A handler that touched tracked
// memory there would wait for its own thread.
#pragma once

#include <pthread.h>

#include <array>
#include <csignal>

namespace pcc::runtime {

/// Those that a thread's own code raises.
inline constexpr std::array synchronous_signals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT};

/// Threads that start while it lives inherit the mask.
class blocked_signals {
public:
  blocked_signals() {
    sigset_t others;
    sigfillset(&others);
    for (const int each : synchronous_signals) sigdelset(&others, each);
    pthread_sigmask(SIG_BLOCK, &others, &before_);
  }
  blocked_signals(const blocked_signals&) = delete;
  blocked_signals& operator=(const blocked_signals&) = delete;
  ~blocked_signals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
  sigset_t before_{};
};

} // namespace pcc::runtime
