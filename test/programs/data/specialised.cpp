// A form with its sizes as constants gives what the generic one gives, and serves no other sizes.
// STATS: compilations == 3
#include "case.hpp"

#include <pcc/pcc.hpp>

#include <vector>

long window_sum(int rows, short taps, std::size_t pitch) {
  std::vector<int> in(rows * pitch + taps), out(rows);
  for (std::size_t k = 0; k < in.size(); ++k) in[k] = int(k);
  [[parallel]] for (int i = 0; i < rows; ++i)
    for (int k = 0; k < taps; ++k) out[i] = 2 * out[i] + in[i * pitch + k];
  return out.back();
}

int main() {
  REQUIRE(window_sum(10, 2, 4) == 109);
  REQUIRE(window_sum(10, pcc::specialize(short{2}), 4) == 109);
  REQUIRE(window_sum(10, pcc::specialize(short{3}), 5) == 319);
  REQUIRE(window_sum(10, 1, 4) == 36);
  REQUIRE(window_sum(10, pcc::specialize(short{2}), 4) == 109);
}
