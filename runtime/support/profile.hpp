// Where the time goes: the table of PCC_PROFILE and the timeline of PCC_TRACE.
#pragma once

#include "support/settings.hpp"

#include <pcc/abi.h>

#include <cstdint>
#include <string>
#include <vector>

namespace pcc::runtime {

/// One row of the table.
struct loop_profile {
  std::string name, place, device;
  std::int64_t calls = 0, bytes_touched = 0, bytes_moved = 0;
  double kernel_seconds = 0, copy_seconds = 0, compile_seconds = 0;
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
/// Since the first call.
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

std::vector<loop_profile> loop_profiles();
/// Only if a trace is wanted, and only the first million.
std::vector<interval> traced_intervals();

} // namespace pcc::runtime
