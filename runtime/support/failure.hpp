// Errors that happen when nobody is there to catch them.
#pragma once

#include <pcc/error.hpp>

#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

namespace pcc::runtime {

/// Tells the program's threads apart. A thread's failures are thrown to that thread alone.
enum class failure_owner : std::uint64_t { none };

failure_owner current_failure_owner();
/// For a worker, which acts for the thread that gave it a job.
void set_failure_owner(failure_owner owner);

/// Thrown once, by whoever first meets it. If nobody does, it is printed at exit.
struct failure {
  std::string message;
  failure_owner owner = failure_owner::none;
  std::atomic<bool> reported = false;
  pid_t process = getpid(); ///< The child of a fork does not print its parent's.

  void throw_if_unreported() {
    if (!reported.exchange(true)) throw error(message);
  }
};

/// Keeps a failure of the calling thread's work.
std::shared_ptr<failure> record_failure(const std::string& message);

/// What the exception that is being handled says.
std::string current_exception_text();

template <class Action> void record_failure_of(const Action& action) noexcept {
  try {
    action();
  } catch (...) {
    record_failure(current_exception_text());
  }
}

/// For a failure that no call can throw, and after which the host would read wrong values.
[[noreturn]] void end_program(const std::string& message) noexcept;

/// Throws the calling thread's oldest failure that is not yet reported, if any.
void throw_unreported_failure();

/// Returns whether there were any.
bool print_unreported_failures();

} // namespace pcc::runtime
