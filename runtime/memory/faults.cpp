// A thread may fault on a small stack, or with any of the C library's locks. So the handler only hands the address to
// a thread that may call drivers, and waits.
#include "memory/faults.hpp"

#include "memory/pages.hpp"
#include "memory/system_call.hpp"
#include "support/access_profile.hpp"
#include "support/failure.hpp"
#include "support/helper_threads.hpp"
#include "support/process.hpp"
#include "support/profile.hpp"

#include <dlfcn.h>
#include <linux/futex.h>
#include <pthread.h>
#include <ucontext.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <thread>
#include <utility>

namespace pcc::runtime {
namespace {

/// A count that threads wait on, in signal handlers too. Faults come in bursts, so they spin for a while first.
class signal_safe_counter {
public:
  [[nodiscard]] int value() const { return value_; }
  void raise() {
    void* const word = &value_; // A waiter may end this object once it sees the change.
    ++value_;
    system_call(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT32_MAX);
  }
  /// Returns false if its patience ends first.
  bool await_change(int seen, const timespec* patience = nullptr) {
    constexpr int spins = 200;
    for (int spin = 0; spin < spins && value_ == seen; ++spin) sched_yield();
    while (value_ == seen)
      if (system_call(SYS_futex, &value_, FUTEX_WAIT_PRIVATE, seen, patience) != 0 && errno == ETIMEDOUT) return false;
    return true;
  }

private:
  std::atomic<int> value_ = 0;
};

struct fault {
  std::int64_t address = 0;
  access_kind kind = access_kind::read;
  bool is_repeat = false; ///< Of the thread's last one.
  bool is_tracked = false;
  call_stack from{}; ///< If profiling is on.
  fault* next = nullptr;
  signal_safe_counter served;
};

constinit fault_resolver page_owner;
constinit std::atomic<fault*> waiting_faults = nullptr;
constinit signal_safe_counter fault_arrivals;
constinit std::atomic<pid_t> serving_process = 0;
constinit std::atomic<unsigned> page_releases = 0;
constinit bool profiles_faults = false;
constinit thread_local bool is_fault_server = false;

/// What the program has asked for. A change takes the next slot, so a handler never reads half of one.
constinit std::array<struct sigaction, 8> program_actions{};
constinit std::atomic<unsigned> program_action_slots = 0;
constinit std::atomic<const struct sigaction*> program_action = nullptr;

void keep_program_action(const struct sigaction& action) {
  program_action = &(program_actions[program_action_slots++ % program_actions.size()] = action);
}

range page_of(const fault& access) { return outer_pages(range{access.address, access.address + 1}); }

bool resolve(const fault& access) try {
  return page_owner.resolve(access.address, access.kind, access.is_repeat);
} catch (...) {
  end_program(current_exception_text());
}

bool resolve_and_profile(const fault& access) {
  const host_access_scope charged(access.from);
  const double start = seconds_now();
  const bool is_tracked = resolve(access);
  add_to_account(&time_account::host_accesses, seconds_now() - start);
  return is_tracked;
}

/// The frames from the faulting instruction on, whose address is made to look like one to return to.
call_stack stack_of_fault(const ucontext_t& context) {
  call_stack frames = current_call_stack();
#if defined(__x86_64__)
  void* const instruction = pointer_to(context.uc_mcontext.gregs[REG_RIP]);
#else
  void* const instruction = pointer_to(std::int64_t(context.uc_mcontext.pc));
#endif
  std::ranges::replace(frames, instruction, static_cast<void*>(static_cast<char*>(instruction) + 1));
  return frames;
}

[[noreturn]] void serve_faults() {
  is_fault_server = true;
  leave_out_of_account();
  while (true) {
    const int seen = fault_arrivals.value();
    for (fault* each = waiting_faults.exchange(nullptr); each != nullptr;) {
      each->is_tracked = profiles_faults ? resolve_and_profile(*each) : resolve(*each);
      std::exchange(each, each->next)->served.raise();
    }
    fault_arrivals.await_change(seen);
  }
}

void warn_if_inside_driver() {
  const auto is_in_driver = [](void* code) {
    Dl_info found{};
    return dladdr(code, &found) != 0 && std::strstr(found.dli_fname, "libcuda.so") != nullptr;
  };
  if (std::ranges::any_of(current_call_stack(), is_in_driver))
    dprintf(STDERR_FILENO, "pcc: warning: a call to CUDA has touched memory that pcc keeps on the device, and may wait "
                           "for ever; give it a view of the buffer, or set PCC_TRACKING=off\n");
}

/// Whether the access may be tried again.
bool try_to_serve(const siginfo_t& cause, const ucontext_t& context) {
  static constinit thread_local std::int64_t last_address = 0;
  static constinit thread_local unsigned seen_releases = 0;
  fault access{address_of(cause.si_addr)};
#if defined(__x86_64__)
  constexpr greg_t write_bit = 2, execute_bit = 16;
  if ((context.uc_mcontext.gregs[REG_ERR] & execute_bit) != 0) return false;
  constexpr char lock_prefix = '\xf0';
  if ((context.uc_mcontext.gregs[REG_ERR] & write_bit) != 0)
    access.kind =
        *pointer_to(context.uc_mcontext.gregs[REG_RIP]) == lock_prefix ? access_kind::atomic : access_kind::write;
#endif
  if (cause.si_code != SEGV_ACCERR || is_fault_server || !page_owner.may_own(page_of(access))) return false;
  access.is_repeat = std::exchange(last_address, access.address) == access.address;
  // The child of a fork has no server, and no driver to call.
  if (serving_process != getpid()) return resolve(access);
  if (profiles_faults) access.from = stack_of_fault(context);
  for (access.next = waiting_faults; !waiting_faults.compare_exchange_weak(access.next, &access););
  fault_arrivals.raise();
  if (constexpr timespec patience{10, 0}; !access.served.await_change(0, &patience)) {
    warn_if_inside_driver();
    access.served.await_change(0);
  }
  const unsigned releases = page_releases;
  return access.is_tracked || std::exchange(seen_releases, releases) != releases;
}

void pass_to_program(int number, siginfo_t* cause, void* context) {
  const struct sigaction action = *program_action;
  const bool was_sent = cause->si_code <= 0;
  if (action.sa_handler == SIG_IGN && was_sent) return;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    // The access is made again, and ends the program where it would have without pcc.
    const struct sigaction end{};
    unhooked_sigaction(number, &end, nullptr);
    if (was_sent) raise(number);
    return;
  }
  if ((action.sa_flags & SA_RESETHAND) != 0) keep_program_action({});
  pthread_sigmask(SIG_BLOCK, &action.sa_mask, nullptr);
  if ((action.sa_flags & SA_SIGINFO) != 0) action.sa_sigaction(number, cause, context);
  else action.sa_handler(number);
}

void on_fault(int number, siginfo_t* cause, void* context) {
  const int program_errno = errno;
  const bool is_served = try_to_serve(*cause, *static_cast<ucontext_t*>(context));
  errno = program_errno;
  if (!is_served) pass_to_program(number, cause, context);
}

/// The signal stays unblocked, since the program's handler may touch tracked memory too.
int install_handler(const struct sigaction& for_program) {
  keep_program_action(for_program);
  struct sigaction own{};
  own.sa_sigaction = on_fault;
  own.sa_flags = SA_SIGINFO | SA_NODEFER | (for_program.sa_flags & (SA_ONSTACK | SA_RESTART));
  return unhooked_sigaction(SIGSEGV, &own, nullptr);
}

void start_server() {
  const helper_thread_scope helpers;
  waiting_faults = nullptr;
  profiles_faults = current_settings().profile && current_call_stack()[0] != nullptr;
  std::thread(serve_faults).detach();
  serving_process = getpid();
}

} // namespace

void set_fault_resolver(fault_resolver resolver) { page_owner = resolver; }

bool catch_faults() try {
  struct starting : process_mutex {};
  if (serving_process == getpid()) return true;
  const std::lock_guard lock(immortal<starting>());
  struct sigaction present{};
  if (program_action == nullptr &&
      (unhooked_sigaction(SIGSEGV, nullptr, &present) != 0 || install_handler(present) != 0))
    return false;
  if (serving_process != getpid()) start_server();
  return true;
} catch (const std::system_error&) {
  return false;
}

bool is_serving_faults() { return is_fault_server; }

void note_released_pages() { ++page_releases; }

int set_fault_action(const struct sigaction* action, struct sigaction* previous) {
  const struct sigaction* kept = program_action;
  if (kept == nullptr) return unhooked_sigaction(SIGSEGV, action, previous);
  const struct sigaction before = *kept;
  const int result = action != nullptr ? install_handler(*action) : 0;
  if (previous != nullptr) *previous = before;
  return result;
}

} // namespace pcc::runtime
