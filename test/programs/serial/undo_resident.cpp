// A loop that may have to be undone leaves its arrays on the device, and undoing it brings back their old values.
// SERIAL-LAUNCHES: 1
// WARNS: a part of the product 'p' is zero
// STATS: bytes_to_host <= 20 * MiB
#include "case.hpp"
#include <vector>

int main() {
  constexpr int n = 1 << 19, steps = 20;
  std::vector<double> x(n, 1), factor(n, 1);
  for (int step = 0; step < steps; ++step) {
    if (step == steps - 2) factor[n / 2] = 0;
    if (step == steps - 1) factor[n / 2] = 2;
    double p = 1;
    [[parallel]] for (int i = 0; i < n; ++i) {
      x[i] += i % 3;
      p *= factor[i];
    }
    show("product", p);
  }
  show("sums", x[0], x[1], x[n / 2], x[n - 1]);
}
