#include "support/profile.hpp"

#include "support/messages.hpp"
#include "support/process.hpp"
#include "support/settings.hpp"

#include <unistd.h>

#include <chrono>
#include <map>
#include <utility>

namespace pcc::runtime {
namespace {

struct recorder {
  process_mutex mutex;
  std::map<std::pair<std::string, std::string>, loop_profile> loops;
  loop_profile outside{.name = "outside loops"};
  std::vector<interval> intervals;
  time_account account;
};

thread_local loop_profile* current_loop = nullptr;
thread_local account_scope* current_scope = nullptr;
thread_local bool is_left_out = false;

} // namespace

double seconds_now() {
  static const auto origin = std::chrono::steady_clock::now();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - origin).count();
}

loop_profile* profiled_loop() { return current_loop; }

void add_interval(interval done) {
  constexpr std::size_t most_intervals = 1'000'000;
  auto& record = immortal<recorder>();
  const std::lock_guard lock(record.mutex);
  loop_profile& row = done.loop != nullptr ? *done.loop : record.outside;
  if (done.what == deed::kernel) row.kernel_seconds += done.seconds;
  if (done.what == deed::compilation) row.compile_seconds += done.seconds;
  if (done.what == deed::upload || done.what == deed::download) {
    row.copy_seconds += done.seconds;
    row.bytes_moved += done.bytes;
  }
  if (current_settings().trace_file.empty() || record.intervals.size() == most_intervals) return;
  record.intervals.push_back(std::move(done));
  if (record.intervals.size() == most_intervals) warn("PCC_TRACE keeps only the first million events");
}

working_for::working_for(loop_profile* loop) : outer_(std::exchange(current_loop, loop)) {}
working_for::~working_for() { current_loop = outer_; }

void leave_out_of_account() { is_left_out = true; }

void add_to_account(double time_account::* part, double seconds) {
  auto& record = immortal<recorder>();
  const std::lock_guard lock(record.mutex);
  record.account.*part += seconds;
}

time_account program_account() {
  auto& record = immortal<recorder>();
  const std::lock_guard lock(record.mutex);
  return record.account;
}

void account_scope::begin() {
  // A thread that helps with a copy has a loop to charge, but no call of its own.
  if (is_left_out || (current_scope == nullptr && current_loop != nullptr && part_ == &time_account::waiting)) {
    part_ = nullptr;
    return;
  }
  outer_ = std::exchange(current_scope, this);
  start_ = seconds_now();
}

void account_scope::end() {
  const double seconds = seconds_now() - start_;
  current_scope = outer_;
  if (outer_ != nullptr) outer_->inner_seconds_ += seconds;
  if (outer_ != nullptr && outer_->loop_ == nullptr) outer_->loop_ = loop_;
  auto& record = immortal<recorder>();
  const std::lock_guard lock(record.mutex);
  record.account.*part_ += seconds - inner_seconds_;
  if (loop_ != nullptr && part_ == &time_account::own) loop_->own_seconds += seconds - inner_seconds_;
}

timed_scope::timed_scope(deed what) : what_(what) {}

timed_scope::timed_scope(const pcc_kernel& kernel, const std::string& device, std::int64_t bytes_touched)
    : what_(deed::call) {
  if (!active_) return;
  const std::string place = concat(kernel.file, ":", kernel.line);
  auto& record = immortal<recorder>();
  const std::lock_guard lock(record.mutex);
  loop_profile& row = record.loops.try_emplace({place, device}, kernel.name, place, device).first->second;
  ++row.calls;
  row.bytes_touched += bytes_touched;
  outer_ = std::exchange(current_loop, &row);
  if (current_scope != nullptr) current_scope->loop_ = &row;
}

timed_scope::~timed_scope() {
  if (!active_) return;
  add_interval({what_, current_loop, 0, concat("thread ", gettid()), start_, seconds_now() - start_});
  if (what_ == deed::call) current_loop = outer_;
}

std::vector<loop_profile> loop_profiles() {
  auto& record = immortal<recorder>();
  const std::lock_guard lock(record.mutex);
  std::vector<loop_profile> rows;
  rows.reserve(record.loops.size() + 1);
  for (const auto& entry : record.loops) rows.push_back(entry.second);
  if (record.outside.bytes_moved > 0 || record.outside.compile_seconds > 0) rows.push_back(record.outside);
  return rows;
}

std::vector<interval> traced_intervals() {
  auto& record = immortal<recorder>();
  const std::lock_guard lock(record.mutex);
  return record.intervals;
}

} // namespace pcc::runtime
