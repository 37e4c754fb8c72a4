// A loop may end early. Nothing that a later iteration would store is ever seen.
#include "Inputs/digest.hpp"
#include <stdexcept>
#include <vector>

int find(const std::vector<int>& x, int wanted) {
  [[parallel]] for (std::size_t i = 0; i < x.size(); ++i)
    if (x[i] == wanted) return int(i);
  return -1;
}

int main() {
  const int n = 100003;
  std::vector<int> x(n), y(n, -1);
  for (int i = 0; i < n; ++i) x[i] = i * 7919L % 10007;
  show("find", find(x, 0), find(x, 4242), find(x, -3));

  long sum = 0;
  int i;
  [[parallel]] for (i = 1; i < n; ++i) {
    if (x[i] == 77) break;
    y[i] = 2 * x[i];
    sum += x[i];
  }
  show("break", i, sum, digest(y));

  try {
    [[parallel]] for (int k = 0; k < n; ++k) {
      if (x[k] == 5000) throw std::domain_error("bad sample");
      y[k] = k;
    }
  } catch (const std::domain_error& error) {
    show(error.what(), digest(y));
  }
}
