#include "support/helper_threads.hpp"

#include "support/messages.hpp"
#include "support/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <thread>

namespace pcc::runtime {
namespace {

/// A driver does not tell which threads it starts, so they are known by the mask that they inherit. This signal, which
/// Linux never sends, stays unblocked so that the mask is unlike any that a program would choose.
constexpr int mark_of_helpers = SIGSTKFLT;

/// Inside a scope, a thread of the program has that mask too.
constinit std::atomic<unsigned> scopes_begun = 0, scopes_ended = 0;

/// The rest of a line in a thread's status. Empty if the thread is gone.
std::string status_of(const std::filesystem::path& thread, std::string_view field) {
  std::ifstream status(thread / "status");
  for (std::string line; std::getline(status, line);)
    if (line.starts_with(field)) return line.substr(field.size());
  return {};
}

std::set<std::filesystem::path> live_threads() {
  std::set<std::filesystem::path> all;
  // The main thread stays listed, as a zombie.
  for (const std::filesystem::path& thread : std::filesystem::directory_iterator("/proc/self/task"))
    if (!status_of(thread, "State:\t").starts_with('Z')) all.insert(thread);
  return all;
}

/// The caller is a helper.
bool are_only_helpers_left() try {
  const unsigned ended = scopes_ended;
  const std::string mask = status_of("/proc/thread-self", "SigBlk:");
  const std::set<std::filesystem::path> threads = live_threads();
  const auto is_helper = [&](const std::filesystem::path& each) { return status_of(each, "SigBlk:") == mask; };
  // While they are listed, a thread may start another and end.
  return !mask.empty() && std::ranges::all_of(threads, is_helper) && live_threads() == threads && scopes_begun == ended;
} catch (const std::filesystem::filesystem_error&) {
  return false;
}

[[noreturn]] void await_program_threads(sigset_t main_mask) {
  using namespace std::chrono_literals;
  for (auto pause = 1ms; !are_only_helpers_left(); pause = std::min(2 * pause, 200ms))
    std::this_thread::sleep_for(pause);
  pthread_sigmask(SIG_SETMASK, &main_mask, nullptr);
  watch_for_exit();
  std::exit(EXIT_SUCCESS);
}

} // namespace

helper_thread_scope::helper_thread_scope() {
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int each : synchronous_signals) sigdelset(&blocked, each);
  sigdelset(&blocked, mark_of_helpers);
  ++scopes_begun;
  pthread_sigmask(SIG_SETMASK, &blocked, &before_);
  float_state().install();
}

helper_thread_scope::~helper_thread_scope() {
  pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  ++scopes_ended;
}

void exit_with_last_program_thread() noexcept {
  sigset_t main_mask;
  pthread_sigmask(SIG_BLOCK, nullptr, &main_mask);
  try {
    const helper_thread_scope helpers;
    std::thread(await_program_threads, main_mask).detach();
  } catch (const std::system_error& cause) {
    warn(concat("this process may not exit with its last thread: ", cause.what()));
  }
}

void forget_helper_scopes() { scopes_ended = scopes_begun.load(); }

} // namespace pcc::runtime
