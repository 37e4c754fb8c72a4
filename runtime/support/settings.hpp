// The environment variables, read once. docs/settings.md describes them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace pcc::runtime {

enum class specialization { off, automatic, always };
enum class kernel_format { automatic, source, spirv };

struct settings {
  std::string device;
  bool is_serial = false;   ///< The program's own loops run, as they are written.
  std::string cache_folder; ///< Empty if there is no place for one.
  std::string stats_file, trace_file;
  std::int64_t memory_limit = 0, cache_limit = 0;
  int local_rank = 0;
  std::optional<int> candidate; ///< Forces one of each loop's schedules, so that tests reach them all.
  bool reverses_tasks = false;  ///< Runs the CPU's tasks last first, so that in tests no dependence passes by luck.
  specialization specialize = specialization::automatic;
  bool check = false, profile = false, reproducible = false, tune = true;
  kernel_format opencl_format = kernel_format::automatic;
};

/// Throws pcc::error if a variable has a value that makes no sense.
settings read_settings();

inline const settings& current_settings() {
  static const settings& read = *new settings(read_settings());
  return read;
}

} // namespace pcc::runtime
