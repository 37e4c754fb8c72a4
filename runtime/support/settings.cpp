#include "support/settings.hpp"

#include "support/messages.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <utility>

namespace pcc::runtime {
namespace {

std::string text(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// Absolute, since the program may change its folder before the file is written.
std::string path(const char* name) {
  const std::string value = text(name);
  return value.empty() ? value : std::filesystem::absolute(value).string();
}

[[noreturn]] void reject(const char* name, const char* wanted) {
  throw error(concat(name, " is '", text(name), "', but it must be ", wanted));
}

bool flag(const char* name, bool otherwise) {
  const std::string value = text(name);
  if (value.empty()) return otherwise;
  if (value != "0" && value != "1") reject(name, "0 or 1");
  return value == "1";
}

std::int64_t size(const char* name, std::int64_t otherwise) {
  std::string value = text(name);
  if (value.empty()) return otherwise;
  std::ranges::transform(value, value.begin(), [](char c) { return c >= 'a' && c <= 'z' ? char(c - 'a' + 'A') : c; });
  double number = 0;
  const std::string unit = std::from_chars(value.data(), value.data() + value.size(), number).ptr;
  int shift = 0;
  for (const std::string prefix : {"", "K", "M", "G", "T"}) {
    const double bytes = std::ldexp(number, std::exchange(shift, shift + 10));
    if ((unit == prefix || unit == prefix + "B" || unit == prefix + "IB") && bytes >= 1 && bytes < 0x1p62)
      return static_cast<std::int64_t>(bytes);
  }
  reject(name, "a positive number of bytes, or a size such as 512M or 2G");
}

std::string cache_folder() {
  if (std::string chosen = path("PCC_CACHE_DIR"); !chosen.empty()) return chosen;
  if (const std::string root = text("XDG_CACHE_HOME"); root.starts_with('/')) return root + "/pcc";
  const std::string home = text("HOME");
  return home.empty() ? home : home + "/.cache/pcc";
}

specialization specialize() {
  const std::string value = text("PCC_SPECIALIZE");
  if (value.empty() || value == "auto") return specialization::automatic;
  if (value == "off") return specialization::off;
  if (value != "always") reject("PCC_SPECIALIZE", "off, auto or always");
  return specialization::always;
}

/// It takes effect when the library is loaded, where nothing can be thrown.
void check_tracking() {
  const std::string value = text("PCC_TRACKING");
  if (!value.empty() && value != "auto" && value != "on" && value != "off") reject("PCC_TRACKING", "auto, on or off");
}

kernel_format opencl_format() {
  const std::string value = text("PCC_OPENCL_FORMAT");
  if (value.empty() || value == "auto") return kernel_format::automatic;
  if (value == "source") return kernel_format::source;
  if (value != "spirv") reject("PCC_OPENCL_FORMAT", "auto, source or spirv");
  return kernel_format::spirv;
}

std::optional<int> number(const char* name) {
  const std::string value = text(name);
  int parsed = -1;
  std::from_chars(value.data(), value.data() + value.size(), parsed);
  return parsed < 0 ? std::nullopt : std::optional(parsed);
}

/// The first of these that is set, or 0. Slurm's come last, since they stay set when mpirun runs inside a job.
int rank_from(std::initializer_list<const char*> names) {
  for (const char* name : names)
    if (const std::optional<int> rank = number(name)) return *rank;
  return 0;
}

int local_rank() {
  return rank_from({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID",
                    "SLURM_LOCALID"});
}

/// Each rank of an MPI job writes a file of its own: trace.json, trace.1.json and so on.
std::string report_path(const char* name) {
  std::filesystem::path file = path(name);
  const int rank = rank_from({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "PALS_RANKID", "SLURM_PROCID"});
  if (rank == 0 || file.empty() || file.native().starts_with("/dev/")) return file;
  return file.replace_extension(concat(rank, file.extension().native()));
}

} // namespace

settings read_settings() {
  check_tracking();
  return {.device = text("PCC_DEVICE"),
          .is_serial = text("PCC_DEVICE") == "serial",
          .cache_folder = cache_folder(),
          .stats_file = report_path("PCC_STATS"),
          .trace_file = report_path("PCC_TRACE"),
          .memory_limit = size("PCC_MEMORY_LIMIT", std::numeric_limits<std::int64_t>::max()),
          .cache_limit = size("PCC_CACHE_LIMIT", std::int64_t{1} << 30),
          .local_rank = local_rank(),
          .candidate = number("PCC_CANDIDATE"),
          .reverses_tasks = flag("PCC_REVERSE_TASKS", false),
          .specialize = specialize(),
          .check = flag("PCC_CHECK", false),
          .profile = flag("PCC_PROFILE", false),
          .reproducible = flag("PCC_REPRODUCIBLE", false),
          .tune = flag("PCC_TUNE", true),
          .opencl_format = opencl_format()};
}

} // namespace pcc::runtime
