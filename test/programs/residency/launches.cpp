// Plain memory stays on the device across pcc::launch too.
// STATS: bytes_to_device <= 64 * KiB and bytes_to_host <= 64 * KiB
#include "case.hpp"
#include <pcc/pcc.hpp>
#include <vector>

int main() {
  std::vector<int> counts(16384);
  for (int step = 1; step <= 10; ++step)
    pcc::launch(pcc::grid{counts.size()}.with_local(64),
                [&](pcc::kernel_context context) { counts[context.global_id(0)] += step; });
  REQUIRE(counts == std::vector(16384, 55));
}
