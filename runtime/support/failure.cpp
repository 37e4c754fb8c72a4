#include "support/failure.hpp"

#include "support/process.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace pcc::runtime {
namespace {

struct failure_list {
  process_mutex mutex;
  std::vector<std::shared_ptr<failure>> all;
};

constinit thread_local failure_owner own_failures = failure_owner::none;

} // namespace

failure_owner current_failure_owner() {
  static constinit std::atomic<std::uint64_t> owners = 0;
  if (own_failures == failure_owner::none) own_failures = failure_owner{++owners};
  return own_failures;
}

void set_failure_owner(failure_owner owner) { own_failures = owner; }

std::shared_ptr<failure> record_failure(const std::string& message) {
  auto made = std::make_shared<failure>(message, current_failure_owner());
  auto& list = immortal<failure_list>();
  const std::lock_guard lock(list.mutex);
  std::erase_if(list.all, [](const auto& each) { return each->reported.load(); });
  list.all.push_back(made);
  return made;
}

std::string current_exception_text() {
  try {
    throw;
  } catch (const std::exception& thrown) {
    return thrown.what();
  } catch (...) {
    return "an exception that is no std::exception";
  }
}

// A thread that waits for this one may have a stream's lock.
void end_program(const std::string& message) noexcept {
  if (ftrylockfile(stdout) == 0) std::fflush(stdout);
  dprintf(STDERR_FILENO, "pcc: error: %s\n", message.c_str());
  std::_Exit(EXIT_FAILURE);
}

void throw_unreported_failure() {
  auto& list = immortal<failure_list>();
  const std::lock_guard lock(list.mutex);
  for (const auto& each : list.all)
    if (each->owner == current_failure_owner()) each->throw_if_unreported();
}

bool print_unreported_failures() {
  auto& list = immortal<failure_list>();
  const std::lock_guard lock(list.mutex);
  const auto print = [](const auto& each) {
    if (each->process != getpid() || each->reported.exchange(true)) return false;
    std::fprintf(stderr, "pcc: error: %s\n", each->message.c_str());
    return true;
  };
  return std::ranges::count_if(list.all, print) > 0;
}

} // namespace pcc::runtime
