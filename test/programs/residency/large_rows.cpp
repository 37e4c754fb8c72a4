// A large copy of rows goes to the device slice by slice, and is whole there.
#include "case.hpp"

#include <numeric>
#include <vector>

int main() {
  constexpr int count = 600, length = 33'333;
  std::vector rows(count, std::vector<unsigned>(length));
  for (int i = 0; i < count; ++i) std::iota(rows[i].begin(), rows[i].end(), 7U * i * length);
  std::vector<unsigned> sums(count);
  for (int step = 0; step < 4; ++step) {
    if (step == 2) rows[count / 2][5] = 1;
    [[parallel]] for (int i = 0; i < count; ++i)
      for (const unsigned value : rows[i]) sums[i] += value * value;
  }
  show("sums", sums[0], sums[count / 2], std::accumulate(sums.begin(), sums.end(), 0U));
}
