/// Put and get: say when your own arrays move.
///
/// pcc::wrap makes a buffer over existing memory. pcc::buffer::put sends the host's values now, and pcc::buffer::get
/// fetches the device's in one copy. They change only the time: without them, data moves when it is first used.
///
/// Run:  tools/run examples/data/put_and_get.cpp
/// See:  docs/data.md
#include <pcc/pcc.hpp>

#include <algorithm>
#include <cstdio>
#include <vector>

void integrate(const int* stimulus, int* potential, int neurons) {
  [[parallel]] for (int i = 0; i < neurons; ++i)
    potential[i] += stimulus[i % 4];
}

int main() {
  const int neurons = 100'000;
  std::vector<int> stimulus(4), potential(neurons);
  const pcc::buffer<int> resident_stimulus = pcc::wrap(stimulus), resident_potential = pcc::wrap(potential);

  for (int step = 1; step <= 100; ++step) {
    std::ranges::fill(stimulus, step);
    resident_stimulus.put();
    integrate(stimulus.data(), potential.data(), neurons);
  }
  resident_potential.get();

  const bool right = std::ranges::count(potential, 5050) == neurons;
  std::printf("the potential is %d after 100 steps: %s\n", potential[0], right ? "right" : "wrong");
  return right ? 0 : 1;
}
