// A reduction that the loop also reads is a scan.
#include "Inputs/digest.hpp"
#include <algorithm>
#include <vector>

int main() {
  const int n = 100003;
  std::vector<int> length(n), start(n + 1), peak(n), packed(8 * n, -1);
  std::vector<double> balance(n);
  for (int i = 0; i < n; ++i) length[i] = i * 31 % 7;

  [[parallel]] for (int i = 0; i < n; ++i)
    start[i + 1] = start[i] + length[i];
  double total = 100;
  int highest = -1;
  [[parallel]] for (int i = 0; i < n; ++i) {
    balance[i] = total;
    total += 0.5 * length[i] - 1;
    peak[i] = highest = std::max(highest, i % 1000 * length[i]);
  }
  int offset = 0;
  [[parallel]] for (int i = 0; i < n; ++i) {
    for (int k = 0; k < length[i]; ++k) packed[offset + k] = i;
    offset += length[i];
  }
  show("scans", digest(start), digest(balance), digest(peak), digest(packed), total, highest, offset);
}
