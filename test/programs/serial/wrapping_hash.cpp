// Indices of 64 bits that wrap around before their remainder is taken.
// SERIAL-LAUNCHES: 4
// WARNS: runs in order
#include "case.hpp"

#include <numeric>
#include <vector>

long gather(const std::vector<int>& a, std::size_t factor, std::size_t shift) {
  const std::size_t n = a.size();
  long total = 0;
  [[parallel]] for (std::size_t i = 0; i < n; ++i)
    total += a[(i * factor + shift) % n] * long(i % 5);
  return total;
}

int main() {
  std::vector<int> a(10'007);
  std::iota(a.begin(), a.end(), 0);
  constexpr std::size_t half = std::size_t{1} << 63;
  show("small", gather(a, 31, 7));
  show("wrapping", gather(a, 6364136223846793005, 0), gather(a, half, 0), gather(a, 1, half - 5), gather(a, 1, half));
}
