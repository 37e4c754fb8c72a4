/// Eight chained kernels: submit a sequence of small loops as one, and draw how they depend on each other.
///
/// A pcc::graph runs its callable every time, so `step` is never stale and the host may change the data between calls.
/// On CUDA, launches that repeat go to the device as one CUDA graph. pcc::graph::graphviz describes the latest call.
///
/// Run:  tools/run examples/data/chained_kernels.cpp
/// See:  docs/data.md
#include <pcc/pcc.hpp>

#include <cstdio>

void add(pcc::buffer<int>& values, int amount) {
  [[parallel]] for (std::size_t i = 0; i < values.size(); ++i)
    values[i] += amount;
}

int main() {
  pcc::buffer<int> values(1024, 10);
  pcc::graph chain{[&](int step) {
    for (int kernel = 0; kernel < 8; ++kernel) add(values, step);
  }};

  for (int round = 0; round < 100; ++round) chain(1);
  values[0] = 0; // This moves one page, and the rest stays on the device.
  chain(2);

  std::printf("%s// values[0] is %d and values[1] is %d\n", chain.graphviz().c_str(), values[0], values[1]);
  return values[0] == 16 && values[1] == 826 ? 0 : 1;
}
