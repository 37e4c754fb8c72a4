// Only what is needed moves: zeros are made on the device, a read leaves its copy valid, and a halo moves alone.
// STATS: bytes_to_device <= 40 * KiB + 4 * MiB
// STATS: bytes_to_host <= 100 * KiB
// STATS: peak_device_bytes <= 12 * MiB
#include "case.hpp"

#include <pcc/pcc.hpp>

#include <algorithm>
#include <vector>

int main() {
  const std::size_t n = 1 << 20, halo = 1000;
  const std::vector<int> ones(n, 1);
  const auto resident = pcc::wrap(ones);
  pcc::buffer<int> values(n);
  for (int round = 1; round <= 10; ++round) {
    pcc::buffer<int> temporary(n);
    [[parallel]] for (std::size_t i = 0; i < n; ++i)
      temporary[i] += ones[i];
    [[parallel]] for (std::size_t i = 0; i < n; ++i)
      values[i] += temporary[i];
    REQUIRE(values[n / 2] == round);
    std::ranges::copy(values.slice(n - halo, halo).view(), values.slice(0, halo).overwrite().begin());
  }
  long total = 0;
  [[parallel]] for (std::size_t i = 0; i < n; ++i)
    total += values[i];
  REQUIRE(total == 10 * n);
}
