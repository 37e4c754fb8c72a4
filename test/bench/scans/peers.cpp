// LINK: -ltbb
#include "peers.hpp"

#include <algorithm>
#include <execution>
#include <numeric>

using std::execution::par_unseq;

void peer_prefix_sum(int* sums, const int* x, int n) { std::inclusive_scan(par_unseq, x, x + n, sums); }

int peer_filter(int* kept, const int* x, int n) {
  return int(std::copy_if(par_unseq, x, x + n, kept, is_even()) - kept);
}

long peer_pipeline(int* mapped, int* kept, const int* x, int n) {
  std::transform(par_unseq, x, x + n, mapped, scramble());
  return std::reduce(par_unseq, kept, kept + peer_filter(kept, mapped, n), 0L, std::plus<long>());
}

int peer_find(const int* x, int n) { return int(std::find_if(par_unseq, x, x + n, is_negative()) - x); }

void peer_sort(int* sorted, const int* x, int n) {
  std::sort(par_unseq, sorted, std::copy(par_unseq, x, x + n, sorted));
}

void peer_sort(record* sorted, const record* x, int n) {
  std::stable_sort(par_unseq, sorted, std::copy(par_unseq, x, x + n, sorted), by_key());
}
