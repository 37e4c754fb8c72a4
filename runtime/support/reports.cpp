#include "support/reports.hpp"

#include "support/access_profile.hpp"
#include "support/messages.hpp"
#include "support/profile.hpp"
#include "support/settings.hpp"
#include "support/statistics.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <fstream>
#include <map>

namespace pcc::runtime {
namespace {

void write_file(const char* setting, const std::string& path, const nlohmann::json& content) {
  // /dev/stdout may stand for a file that holds the program's output.
  const bool is_stream = path.starts_with("/dev/std") || path.starts_with("/dev/fd/");
  if (is_stream) std::fflush(nullptr);
  std::ofstream file(path, is_stream ? std::ios::app : std::ios::trunc);
  file << content.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
  file.close();
  if (!file) warn(concat("cannot write ", setting, " to ", path, ": ", std::strerror(errno)));
}

nlohmann::json statistics_json() {
  const auto launches = [](pcc::backend kind) { return totals.launches[static_cast<int>(kind)].load(); };
  return {{"launches",
           {{"cpu", launches(backend::cpu)},
            {"opencl", launches(backend::opencl)},
            {"cuda", launches(backend::cuda)},
            {"level_zero", launches(backend::level_zero)},
            {"serial", totals.serial_launches.load()}}},
          {"compilations", totals.compilations.load()},
          {"bytes_to_device", totals.bytes_to_device.load()},
          {"bytes_to_host", totals.bytes_to_host.load()},
          {"peak_device_bytes", totals.peak_bytes.load()}};
}

/// The Trace Event Format, which Perfetto and Chrome read.
nlohmann::json trace_json() {
  constexpr std::array kinds{"call", "kernel", "copy to device", "copy to host", "compile", "host task"};
  nlohmann::json events = nlohmann::json::array();
  std::map<std::string, std::size_t> tracks;
  for (const interval& each : traced_intervals()) {
    const auto [track, is_new] = tracks.try_emplace(each.track, tracks.size() + 1);
    if (is_new)
      events.push_back(
          {{"ph", "M"}, {"name", "thread_name"}, {"pid", 1}, {"tid", track->second}, {"args", {{"name", each.track}}}});
    const char* kind = kinds[static_cast<int>(each.what)];
    const bool is_loop = each.loop != nullptr && (each.what == deed::call || each.what == deed::kernel);
    nlohmann::json details = nlohmann::json::object();
    if (each.loop != nullptr) details["loop"] = each.loop->place;
    if (each.bytes > 0) details["bytes"] = each.bytes;
    events.push_back({{"ph", "X"},
                      {"name", is_loop ? each.loop->name : kind},
                      {"cat", kind},
                      {"pid", 1},
                      {"tid", track->second},
                      {"ts", each.start * 1e6},
                      {"dur", each.seconds * 1e6},
                      {"args", details}});
  }
  return {{"traceEvents", events}};
}

std::string decimal(double value, int places) {
  std::array<char, 400> text{};
  return {text.data(),
          std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::fixed, places).ptr};
}

std::string milliseconds(double seconds, int places = 3) { return decimal(seconds * 1e3, places); }
std::string megabytes(std::int64_t bytes) { return decimal(double(bytes) / 1e6, 3); }

using table_rows = std::vector<std::vector<std::string>>;

/// The columns of text come first, and those of numbers are aligned to the right.
std::string aligned(const table_rows& rows, std::size_t text_columns) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows)
    for (std::size_t k = 0; k < row.size(); ++k) widths[k] = std::max(widths[k], row[k].size());
  std::string table;
  for (const auto& row : rows)
    for (std::size_t k = 0; k < row.size(); ++k) {
      const std::string padding(widths[k] - row[k].size(), ' ');
      table += concat(k < text_columns ? row[k] + padding : padding + row[k], k + 1 < row.size() ? "  " : "\n");
    }
  return table;
}

std::string loop_table() {
  std::vector<loop_profile> loops = loop_profiles();
  std::ranges::sort(loops, std::greater(), [](const loop_profile& each) {
    return each.kernel_seconds + each.copy_seconds + each.own_seconds;
  });
  table_rows rows{{"loop", "device", "calls", "work ms", "GB/s", "copy ms", "MB moved", "compile ms", "pcc ms"}};
  std::string advice;
  for (const loop_profile& each : loops) {
    const bool ran = each.kernel_seconds > 0;
    rows.push_back({each.place.empty() ? each.name : each.place, each.device, each.calls > 0 ? concat(each.calls) : "-",
                    ran ? milliseconds(each.kernel_seconds) : "-",
                    ran ? decimal(double(each.bytes_touched) / each.kernel_seconds / 1e9, 1) : "-",
                    milliseconds(each.copy_seconds), megabytes(each.bytes_moved), milliseconds(each.compile_seconds, 1),
                    milliseconds(each.own_seconds)});
    if (ran && each.copy_seconds > each.kernel_seconds)
      advice += concat(each.place, ": spends more on copies than on work; the host uses its data between launches, "
                                   "or pcc does not track that memory\n");
  }
  return aligned(rows, 2) + advice;
}

std::string access_table() {
  table_rows rows{{"host access", "times", "ms", "MB fetched"}};
  for (const access_profile& each : access_profiles())
    rows.push_back({each.place, concat(each.count), milliseconds(each.seconds), megabytes(each.bytes)});
  return rows.size() > 1 ? "\n" + aligned(rows, 1) : "";
}

std::string time_summary(double elapsed) {
  const time_account spent = program_account();
  table_rows rows{{"time", "ms"}};
  double rest = elapsed;
  for (const auto& [name, seconds] : {std::pair{"loops on the CPU", spent.host_kernels},
                                      {"waiting for devices", spent.waiting},
                                      {"host accesses", spent.host_accesses},
                                      {"pcc itself", spent.own},
                                      {"compiling and loading kernels", spent.compiling},
                                      {"starting drivers", spent.starting}}) {
    rows.push_back({name, milliseconds(seconds, 1)});
    rest -= seconds;
  }
  rows.push_back({"the rest of the program", milliseconds(std::max(rest, 0.0), 1)});
  rows.push_back({"from start to exit", milliseconds(elapsed, 1)});
  return "\n" + aligned(rows, 1);
}

} // namespace

void write_reports() noexcept {
  try {
    const double elapsed = seconds_now();
    const settings& wanted = current_settings();
    if (!wanted.stats_file.empty()) write_file("PCC_STATS", wanted.stats_file, statistics_json());
    if (!wanted.trace_file.empty()) write_file("PCC_TRACE", wanted.trace_file, trace_json());
    if (wanted.profile) std::fputs((loop_table() + access_table() + time_summary(elapsed)).c_str(), stderr);
  } catch (const std::exception& cause) {
    warn(cause.what());
  }
}

} // namespace pcc::runtime
