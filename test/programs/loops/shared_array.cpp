// Two host threads own alternate elements of one array. Neither's copy back may undo the other's writes.
#include "case.hpp"
#include <thread>
#include <vector>

void count_up(int* a, int n, int parity) {
  [[parallel]] for (int i = parity; i < n; i += 2)
    a[i] += i % 5 + 1;
}

int main() {
  std::vector<int> a(2001);
  auto work = [&](int parity) {
    for (int round = 0; round < 300; ++round) count_up(a.data(), 2001, parity);
  };
  std::thread other(work, 1);
  work(0);
  other.join();
  show("a", a);
}
