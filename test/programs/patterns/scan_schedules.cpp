// Each schedule of a scan on a device, and a scan that does not fit there at once. PoCL's work-groups do go on while
// others wait, so it can stand in for CUDA.
// DEVICES: opencl cuda
// AGAIN: PCC_CANDIDATE=1 PCC_MEMORY_LIMIT=2M
// ENV: POCL_EXTRA_BUILD_FLAGS=-DPCC_GROUPS_PROGRESS=1
#include "Inputs/digest.hpp"
#include <vector>

int main() {
  const int n = 700'001;
  std::vector<int> x(n), y(n);
  for (int i = 0; i < n; ++i) x[i] = i * 7919L % 10007;
  int sum = 5, last = -8;
  [[parallel]] for (int i = 0; i < n; ++i) {
    if (i % 250'007 == 9000) sum = -3;
    if (i % 300'007 == 20'000) last = i;
    y[i] = (sum += x[i] % 100) + last;
  }
  show("scan", sum, digest(y));
}
