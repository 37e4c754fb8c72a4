// What newer C libraries, and those of hardened builds, put behind assert and memcpy.
// FLAGS: -D_FORTIFY_SOURCE=2
#include "case.hpp"

#include <cassert>
#include <cstring>
#include <vector>

int line_of_call(int line = __builtin_LINE() + 1) { return line; }

int main() {
  constexpr int n = 1000;
  std::vector<float> values(n, 1.5F);
  std::vector<unsigned> bits(n);
  int lines = 0;
  [[parallel]] for (int i = 0; i < n; ++i) {
    if (values[i] < 0) __assert_fail("values[i] >= 0", __builtin_FILE(), __builtin_LINE(), __builtin_FUNCTION());
    std::memcpy(&bits[i], &values[i], sizeof(float));
    std::memset(&values[i], 0, sizeof(float));
    lines += line_of_call();
  }
  show("copied", bits[0], bits[n - 1], values[n - 1], lines);
}
