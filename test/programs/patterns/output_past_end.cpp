// Output that does not fit is an error, and nothing is stored past the end.
// DEVICES: cpu cuda
#include "case.hpp"
#include <pcc/error.hpp>
#include <span>
#include <string_view>
#include <vector>

constexpr int n = 10000;

void filter(std::span<int> out) {
  int count = 0;
  [[parallel]] for (int i = 0; i < n; ++i)
    if (i % 2 == 0) out[count++] = i;
}

void by_parity(std::span<int> out) {
  std::vector<int> next{0, n / 4};
  [[parallel]] for (int i = 0; i < n / 2; ++i)
    out[next[i % 2]++] = i;
}

int main() {
  for (const auto fill : {filter, by_parity}) {
    std::vector<int> all(n, -1);
    bool has_thrown = false;
    try {
      fill(std::span(all).first(n / 2 - 1));
    } catch (const pcc::error& error) {
      has_thrown = std::string_view(error.what()).ends_with("the output of this loop does not fit in 'out'");
    }
    REQUIRE(has_thrown && all[n / 2 - 1] == -1);
    fill(std::span(all).first(n / 2));
    REQUIRE(all[n / 2 - 1] > 0 && all[n / 2] == -1);
  }
}
