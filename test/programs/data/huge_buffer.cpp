// A buffer of 6 GiB, with more than 2^32 elements. It is never on the host, apart from the pages that are read.
// DEVICES: cuda
// STATS: bytes_to_device == 0 and bytes_to_host <= MiB
#include "case.hpp"

#include <pcc/pcc.hpp>

int main() {
  const std::size_t n = std::size_t{6} << 30;
  pcc::buffer<unsigned char> bytes(n);
  [[parallel]] for (std::size_t i = 0; i < n; ++i)
    bytes[i] += i % 251;
  std::size_t total = 0;
  [[parallel]] for (std::size_t i = 0; i < n; ++i)
    total += bytes[i];

  const std::size_t rest = n % 251;
  REQUIRE(total == n / 251 * (250 * 251 / 2) + rest * (rest - 1) / 2);
  for (const std::size_t i : {std::size_t{7}, (std::size_t{1} << 32) + 7, n - 1}) REQUIRE(bytes[i] == i % 251);
}
