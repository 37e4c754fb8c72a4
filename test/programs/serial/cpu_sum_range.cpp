// A thread's share of a sum may be out of range where the serial sum is not.
// DEVICES: cpu
// FLAGS: -Wdouble-promotion -Wconversion -Werror -Wno-attributes
#include <cstdio>
#include <string>

int main() {
  double total = 0;
  float count = 0;
  [[parallel("cpu")]] for (int i = 0; i < 200'000; ++i) {
    total -= (i % 2 == 0 ? 0x1p1023 : -0x1p1023) * double(std::to_string(i % 10).size());
    ++count;
  }
  std::printf("%g %g\n", total, double(count));
}
