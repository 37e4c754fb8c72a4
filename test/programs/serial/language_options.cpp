// Options that change the meaning of code hold in kernels too.
// FLAGS: -fno-strict-overflow -fno-strict-aliasing -ffp-contract=off
// TOLERANCE: 0
#include "case.hpp"
#include <vector>

int main() {
  std::vector<int> x(1000, 2'000'000'000);
  int overflows = 0;
  [[parallel]] for (int i = 0; i < 1000; ++i)
    overflows += x[i] + 500'000'000 < x[i];
  show("overflows", overflows);

  // Only a fused multiply-add would leave the low bits of the product.
  std::vector<double> a(5000, 1 + 0x1p-30), rest(5000, -1 - 0x1p-29);
  [[parallel]] for (int i = 0; i < 5000; ++i)
    rest[i] += a[i] * a[i];
  show("unfused", rest.front(), rest.back());

  // A store of a float ends the inner loop.
  int counts[4];
  [[parallel]] for (int i = 0; i < 4; ++i) {
    int limits[4] = {9, 9, 9, 9}, count = 0;
    for (int j = 0; j < limits[i]; ++j) ++count, reinterpret_cast<float*>(limits)[j % 4] = 0;
    counts[i] = count;
  }
  show("aliased", counts);
}
