// With --stdpar, the standard's parallel algorithms run on the device, and their data stays there.
// FLAGS: --stdpar -D_GLIBCXX_USE_TBB_PAR_BACKEND=0
// STATS: bytes_to_host <= 1 * MiB
// STATS: sum(launches.values()) >= 7
#include "Inputs/digest.hpp"
#include <algorithm>
#include <execution>
#include <numeric>
#include <vector>

int main() {
  using std::execution::par, std::execution::par_unseq;
  const int n = 1 << 20;
  std::vector<long> a(n), b(n), kept(n);
  std::iota(a.begin(), a.end(), 0);
  std::for_each(par_unseq, a.begin(), a.end(), [](long& x) { x = x * 7919 % 100003; });
  std::transform(par, a.begin(), a.end(), b.begin(), [](long x) { return x % 10; });
  std::inclusive_scan(par, b.begin(), b.end(), b.begin());
  std::sort(par, a.begin(), a.end(), std::greater<>());
  const auto end = std::copy_if(par, a.begin(), a.end(), kept.begin(), [](long x) { return x % 3 == 0; });
  show("dot", std::transform_reduce(par_unseq, kept.begin(), end, b.begin(), 0L), end - kept.begin());
  show("find", std::find_if(par, a.begin(), a.end(), [](long x) { return x < 5000; }) - a.begin());
  show("most", std::max_element(par, b.begin(), b.end()) - b.begin(), std::count(par, a.begin(), a.end(), 17));
}
