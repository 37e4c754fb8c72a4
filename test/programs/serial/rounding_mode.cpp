// The rounding mode holds inside a loop.
// SERIAL-LAUNCHES: 2
// WARNS: the program has changed the rounding mode
#include "case.hpp"
#include <cfenv>
#include <cmath>
#include <vector>

int main() {
  std::vector<double> x(5000, 0.75);
  for (const int mode : {FE_DOWNWARD, FE_UPWARD, FE_TONEAREST}) {
    std::fesetround(mode);
    long sum = 0;
    [[parallel]] for (int i = 0; i < 5000; ++i)
      sum += std::lrint(x[i] * (i % 7 - 2));
    show("sum", sum);
  }
}
