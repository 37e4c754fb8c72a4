#include "core/reports.hpp"

#include "core/messages.hpp"
#include "core/settings.hpp"

#include <nlohmann/json.hpp>

#include <cstring>
#include <fstream>

namespace pcc::runtime {
namespace {

void write_file(const char* setting, const std::string& path, const nlohmann::json& content) {
  std::ofstream file(path);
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

} // namespace

void count_transfer(direction way, std::int64_t bytes) {
  (way == direction::to_device ? totals.bytes_to_device : totals.bytes_to_host) += bytes;
}

void count_live_bytes(std::int64_t change) {
  const std::int64_t live = totals.live_bytes += change;
  for (std::int64_t peak = totals.peak_bytes; peak < live && !totals.peak_bytes.compare_exchange_weak(peak, live););
}

void write_reports() noexcept {
  try {
    const settings& wanted = current_settings();
    if (!wanted.stats_file.empty()) write_file("PCC_STATS", wanted.stats_file, statistics_json());
  } catch (const std::exception& cause) {
    warn(cause.what());
  }
}

} // namespace pcc::runtime
