// SIGSEGV stays the runtime's and stays unblocked, whatever the program asks for. Other signals wait while their thread
// is in a critical section, since their handlers may touch tracked memory.
#include "memory/faults.hpp"
#include "memory/interpose/hooks.hpp"
#include "memory/interpose/redirect.hpp"
#include "memory/system_call.hpp"
#include "support/critical_section.hpp"
#include "support/helper_threads.hpp"
#include "support/process.hpp"

#include <ucontext.h>

#include <ctime>
#include <set>
#include <utility>

namespace pcc::runtime {
namespace {

using mask_function = int(int, const sigset_t*, sigset_t*);
using full_handler = void (*)(int, siginfo_t*, void*);

constinit std::array<mask_function*, 2> system_mask{};
constinit std::array<sighandler_t (*)(int, sighandler_t), 3> system_signal{};
int (*system_suspend)(const sigset_t*) = nullptr;
int (*system_timer_create)(clockid_t, sigevent*, timer_t*) = nullptr;
int (*system_thread_mask)(pthread_attr_t*, const sigset_t*) = nullptr;

/// The program's own. One that takes only the number ignores the other arguments.
constinit std::array<std::atomic<full_handler>, NSIG> handlers{};
constinit std::array<std::atomic<bool>, NSIG> takes_details{};
constinit thread_local std::atomic<std::uint64_t> postponed = 0;

sigset_t without_faults(sigset_t signals) {
  sigdelset(&signals, SIGSEGV);
  return signals;
}

void unblock_faults() {
  sigset_t faults;
  sigemptyset(&faults);
  sigaddset(&faults, SIGSEGV);
  pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);
}

void deliver_postponed() {
  const std::uint64_t signals = postponed.exchange(0);
  system_call(SYS_rt_sigprocmask, SIG_UNBLOCK, &signals, nullptr, sizeof signals);
}

void on_signal(int number, siginfo_t* cause, void* context) {
  if (!is_in_critical_section()) return handlers[number].load()(number, cause, context);
  const int program_errno = errno;
  const std::uint64_t bit = std::uint64_t{1} << (number - 1);
  system_call(SYS_rt_sigprocmask, SIG_BLOCK, &bit, nullptr, sizeof bit);
  sigaddset(&static_cast<ucontext_t*>(context)->uc_sigmask, number);
  postponed |= bit;
  after_critical_section = deliver_postponed;
  system_call(SYS_rt_tgsigqueueinfo, getpid(), gettid(), number, cause);
  errno = program_errno;
}

/// Not one that the code itself raises, nor one whose handler runs only once.
bool can_wait(int number, const struct sigaction& action) {
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN && action.sa_sigaction != on_signal &&
         (action.sa_flags & SA_RESETHAND) == 0 && std::ranges::count(synchronous_signals, number) == 0;
}

int on_sigaction(int number, const struct sigaction* action, struct sigaction* previous) {
  if (number <= 0 || number >= NSIG) return unhooked_sigaction(number, action, previous);
  struct sigaction given = action != nullptr ? *action : (struct sigaction){};
  given.sa_mask = without_faults(given.sa_mask);
  if (number == SIGSEGV) return set_fault_action(action != nullptr ? &given : nullptr, previous);

  const full_handler old_handler = handlers[number];
  const bool took_details = takes_details[number];
  if (can_wait(number, given)) {
    handlers[number] = std::exchange(given.sa_sigaction, on_signal);
    takes_details[number] = (std::exchange(given.sa_flags, given.sa_flags | SA_SIGINFO) & SA_SIGINFO) != 0;
  }
  const int result = unhooked_sigaction(number, action != nullptr ? &given : nullptr, previous);
  if (result == 0 && previous != nullptr && previous->sa_sigaction == on_signal) {
    previous->sa_sigaction = old_handler;
    if (!took_details) previous->sa_flags &= ~SA_SIGINFO;
  }
  return result;
}

template <int Kind, unsigned Flags> sighandler_t on_simple_signal(int number, sighandler_t handler) {
  struct sigaction action{}, previous{};
  action.sa_handler = handler;
  action.sa_flags = int(Flags);
  if (handler == SIG_ERR) return system_signal[Kind](number, handler);
  return on_sigaction(number, &action, &previous) == 0 ? previous.sa_handler : SIG_ERR;
}

template <int Kind> int on_mask(int how, const sigset_t* signals, sigset_t* previous) {
  if (signals == nullptr || how == SIG_UNBLOCK) return system_mask[Kind](how, signals, previous);
  const sigset_t allowed = without_faults(*signals);
  return system_mask[Kind](how, &allowed, previous);
}

int on_suspend(const sigset_t* signals) {
  const sigset_t allowed = without_faults(*signals);
  return system_suspend(&allowed);
}

/// The C library calls a timer's function with all signals blocked.
int on_timer_create(clockid_t clock, sigevent* event, timer_t* timer) {
  if (event == nullptr || event->sigev_notify != SIGEV_THREAD) return system_timer_create(clock, event, timer);
  struct callbacks {
    process_mutex mutex;
    std::set<std::pair<void (*)(sigval), void*>> all; ///< A call may still come after its timer is deleted.
  };
  auto& known = immortal<callbacks>();
  const std::lock_guard lock(known.mutex);
  using callback = decltype(known.all)::value_type;
  sigevent wrapped = *event;
  wrapped.sigev_value.sival_ptr =
      const_cast<callback*>(&*known.all.emplace(event->sigev_notify_function, event->sigev_value.sival_ptr).first);
  wrapped.sigev_notify_function = [](sigval given) {
    unblock_faults();
    const auto& [function, value] = *static_cast<const callback*>(given.sival_ptr);
    function({.sival_ptr = value});
  };
  return system_timer_create(clock, &wrapped, timer);
}

int on_thread_mask(pthread_attr_t* attributes, const sigset_t* signals) {
  if (signals == nullptr) return system_thread_mask(attributes, signals);
  const sigset_t allowed = without_faults(*signals);
  return system_thread_mask(attributes, &allowed);
}

} // namespace

bool hook_signals(const object_list& objects) {
  constexpr unsigned once = SA_RESETHAND | SA_NODEFER;
  unblock_faults();
  return redirect(objects, std::array{hook("sigaction", on_sigaction, unhooked_sigaction),
                                      hook("signal", on_simple_signal<0, SA_RESTART>, system_signal[0]),
                                      hook("sysv_signal", on_simple_signal<1, once>, system_signal[1]),
                                      hook("__sysv_signal", on_simple_signal<2, once>, system_signal[2]),
                                      hook("sigprocmask", on_mask<0>, system_mask[0]),
                                      hook("pthread_sigmask", on_mask<1>, system_mask[1]),
                                      hook("timer_create", on_timer_create, system_timer_create),
                                      hook("pthread_attr_setsigmask_np", on_thread_mask, system_thread_mask),
                                      hook("sigsuspend", on_suspend, system_suspend)});
}

} // namespace pcc::runtime
