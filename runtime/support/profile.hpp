// Where the time goes: the table of PCC_PROFILE and the timeline of PCC_TRACE.
#pragma once

#include "support/settings.hpp"

#include <pcc/detail/call.h>

#include <cstdint>
#include <string>
#include <vector>

namespace pcc::runtime {

/// One row of the table.
struct loop_profile {
  std::string name, place, device;
  std::int64_t calls = 0, bytes_touched = 0, bytes_moved = 0;
  double kernel_seconds = 0, copy_seconds = 0, compile_seconds = 0;
  double own_seconds = 0; ///< What pcc itself took on the calling thread: finding ranges, testing, staging, queueing.
};

/// How the program's threads have spent their time in the runtime. The parts do not overlap.
struct time_account {
  double own = 0, host_kernels = 0, waiting = 0, compiling = 0, starting = 0, host_accesses = 0;
};

enum class deed { call, kernel, upload, download, compilation, host_task };

/// Something that took time.
struct interval {
  deed what = deed::call;
  loop_profile* loop = nullptr; ///< Null outside loops.
  std::int64_t bytes = 0;
  std::string track; ///< A thread or a queue.
  double start = 0, seconds = 0;
};

inline bool is_profiling() { return current_settings().profile || !current_settings().trace_file.empty(); }
/// Since the library was loaded.
double seconds_now();
/// The loop that the calling thread is running, if profiling is on.
loop_profile* profiled_loop();
void add_interval(interval done);

/// Charges a helper thread's deeds to another thread's loop, while it lives.
class working_for {
public:
  explicit working_for(loop_profile* loop);
  working_for(const working_for&) = delete;
  working_for& operator=(const working_for&) = delete;
  ~working_for();

private:
  loop_profile* outer_;
};

/// Adds the time that it lives to a part of the account, less that of scopes inside, if profiling is on.
class account_scope {
public:
  explicit account_scope(double time_account::* part) : part_(is_profiling() ? part : nullptr) {
    if (part_ != nullptr) begin();
  }
  account_scope(const account_scope&) = delete;
  account_scope& operator=(const account_scope&) = delete;
  ~account_scope() {
    if (part_ != nullptr) end();
  }

private:
  friend class timed_scope;
  void begin();
  void end();

  double time_account::* part_;
  account_scope* outer_ = nullptr;
  loop_profile* loop_ = nullptr;
  double start_ = 0, inner_seconds_ = 0;
};

/// Times a part of the calling thread's work, if profiling is on.
class timed_scope {
public:
  explicit timed_scope(deed what);
  /// A call of a loop, to which the deeds inside are charged.
  timed_scope(const pcc_kernel& kernel, const std::string& device, std::int64_t bytes_touched);
  timed_scope(const timed_scope&) = delete;
  timed_scope& operator=(const timed_scope&) = delete;
  ~timed_scope();

private:
  deed what_;
  bool active_ = is_profiling();
  double start_ = active_ ? seconds_now() : 0;
  loop_profile* outer_ = nullptr;
};

/// Leaves the calling thread's time out of the account: it is one of the runtime's own.
void leave_out_of_account();
/// For time that the runtime's own threads made a thread of the program wait.
void add_to_account(double time_account::* part, double seconds);
time_account program_account();

std::vector<loop_profile> loop_profiles();
/// Only if a trace is wanted, and only the first million.
std::vector<interval> traced_intervals();

} // namespace pcc::runtime
