// After a throw, counters, sums and arrays hold what the earlier iterations did.
// SERIAL-LAUNCHES: 5
// WARNS: an iteration throws
#include "case.hpp"
#include <stdexcept>
#include <vector>

namespace {

constexpr int n = 20'000;

struct tally {
  long total = 0;
  int last = -1;

  void add(const std::vector<int>& key, std::vector<int>& out) {
    const std::vector<int> weights{1, 2, 3};
    [[parallel]] for (int i = 0; i < n; ++i) {
      last = i;
      total += out[i] += weights.at(key[i]);
    }
  }
};

/// Nothing sees this sum after a throw, so the loop need not run again.
long local_sum(const std::vector<int>& key) {
  long sum = 0;
  [[parallel]] for (int i = 0; i < n; ++i)
    sum += key.at(key[i]);
  return sum;
}

void look_up(const std::vector<int>& key, std::vector<int>& out) {
  [[parallel]] for (int i = 0; i < n; ++i)
    out[i] += key.at(key[i]);
}

} // namespace

int main() {
  std::vector<int> a(n, 1), key(n, 2), out(n), bins(3);
  for (const int bad : {1, n}) {
    key[600] = bad;
    long sum = 0;
    int i = 0;
    try {
      [[parallel]] for (i = 0; i < n; ++i)
        sum += out[i] = a.at(key[i]) + bad;
    } catch (const std::out_of_range&) {
      show("caught", i, sum, out[599], out[600], out[n - 1]);
    }
    try {
      [[parallel]] for (i = 0; i < n; i += 2)
        a[i] = key.at(key[i]);
    } catch (const std::out_of_range&) {
      show("only a counter", i);
    }
    try {
      [[parallel]] for (int j = 0; j < n; ++j)
        ++bins.at(key[j]);
    } catch (const std::out_of_range&) {
      show("histogram", bins);
    }
    tally counts;
    try {
      counts.add(key, out);
    } catch (const std::out_of_range&) {
      show("members", counts.total, counts.last, out[599], out[601]);
    }
    try {
      look_up(key, out);
    } catch (const std::out_of_range&) {
      show("caught by a caller", out[599], out[601], out[n - 1]);
    }
    try {
      show("local", i, sum, counts.total, local_sum(key));
    } catch (const std::out_of_range&) {
      show("thrown");
    }
  }
}
