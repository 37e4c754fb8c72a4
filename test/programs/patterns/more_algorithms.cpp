// Each kind of algorithm that --stdpar has a loop for.
// FLAGS: --stdpar -D_GLIBCXX_USE_TBB_PAR_BACKEND=0
// DEVICES: cpu cuda
#include "Inputs/digest.hpp"
#include <algorithm>
#include <execution>
#include <numeric>
#include <ranges>
#include <vector>

struct particle {
  int cell, id;
  particle operator+(const particle& other) const { return {cell + other.cell, id ^ other.id}; }
};

int main() {
  using std::execution::par;
  for (const int n : {0, 37, 20011}) {
    std::vector<int> a(n), b(n);
    std::vector<particle> all(n);
    const auto indices = std::views::iota(0, n);
    std::for_each(par, indices.begin(), indices.end(), [&](int i) { all[i] = {a[i] = i * 7919 % 1009, i}; });
    std::stable_sort(par, all.begin(), all.end(), [](const particle& x, const particle& y) { return x.cell > y.cell; });
    std::transform(par, all.begin(), all.end(), b.begin(), [](const particle& x) { return x.id; });
    const particle total = std::reduce(par, all.begin(), all.end(), particle{1, 2});
    show("sorted", digest(b), total.cell, total.id);
    std::exclusive_scan(par, a.begin(), a.end(), b.begin(), 5, [](int x, int y) { return x ^ y; });
    const auto [low, high] = std::minmax_element(par, a.begin(), a.end());
    show("scanned", digest(b), low - a.begin(), high - a.begin());
    show("mismatch", std::mismatch(par, a.begin(), a.end(), b.begin(), b.end()).first - a.begin());
    a.erase(std::remove_if(par, a.begin(), a.end(), [](int x) { return x % 3 == 0; }), a.end());
    show("removed", a.size(), digest(a));
    const auto is_marked = [&](const int& x) { return b[&x - a.data()] % 2 == 0; };
    a.erase(std::remove_if(par, a.begin(), a.end(), is_marked), a.end());
    show("removed by index", a.size(), digest(a));
    show("split by index", std::stable_partition(par, a.begin(), a.end(), is_marked) - a.begin());
    show("split", digest(a));
  }
}
