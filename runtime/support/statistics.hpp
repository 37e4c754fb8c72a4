// The counters behind PCC_STATS.
#pragma once

#include <pcc/tasks.hpp>

#include <array>
#include <atomic>
#include <cstdint>

namespace pcc::runtime {

struct statistics {
  using counter = std::atomic<std::int64_t>;
  std::array<counter, 4> launches{}; ///< By pcc::backend.
  counter serial_launches = 0, compilations = 0, bytes_to_device = 0, bytes_to_host = 0;
  counter live_bytes = 0, peak_bytes = 0;
};

inline constinit statistics totals;

enum class direction { to_device, to_host };

inline void count_launch(pcc::backend kind) { ++totals.launches[static_cast<int>(kind)]; }
inline void count_serial_launch() { ++totals.serial_launches; }
inline void count_compilation() { ++totals.compilations; }

inline void count_transfer(direction way, std::int64_t bytes) {
  (way == direction::to_device ? totals.bytes_to_device : totals.bytes_to_host) += bytes;
}

inline void count_live_bytes(std::int64_t change) {
  const std::int64_t live = totals.live_bytes += change;
  for (std::int64_t peak = totals.peak_bytes; peak < live && !totals.peak_bytes.compare_exchange_weak(peak, live););
}

} // namespace pcc::runtime
