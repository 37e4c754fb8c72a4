/// Two graphs on one buffer: each sees what the other wrote, and the data never leaves the device in between.
///
/// Device memory belongs to the pcc::buffer, so a pcc::graph has no copy of its own to go stale. The result comes back
/// once, when the host reads it.
///
/// Run:  tools/run examples/data/two_graphs.cpp
/// See:  docs/data.md
#include <pcc/pcc.hpp>

#include <cstdio>

int main() {
  pcc::buffer<long> values(8);
  pcc::graph add_index{[&] {
    [[parallel]] for (std::size_t i = 0; i < values.size(); ++i)
      values[i] += long(i);
  }};
  pcc::graph square{[&] {
    [[parallel]] for (std::size_t i = 0; i < values.size(); ++i)
      values[i] *= values[i];
  }};

  add_index();
  square();

  bool right = true;
  for (long i = 0; i < 8; ++i) {
    std::printf("%ld ", values[i]);
    right = right && values[i] == i * i;
  }
  std::puts(right ? "are the squares" : "are wrong");
  return right ? 0 : 1;
}
