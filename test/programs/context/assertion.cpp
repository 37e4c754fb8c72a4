// A launch prints in the order of its work-items, and the first that fails an assertion ends the program.
// FAILS: (?s)item 0\nitem 64\nitem 70\n.*values\[id\] >= 0
#include <pcc/pcc.hpp>

#include <cassert>
#include <cstdio>
#include <vector>

int main() {
  std::vector<int> values(4096, 1);
  const auto rotate = [&](bool talks) {
    pcc::launch(pcc::grid{4096}.with_local(64), [&](pcc::kernel_context context) {
      const auto tile = context.local_array<int, 64>();
      const std::size_t id = context.global_id(0);
      if (talks && (id % 64 == 0 || values[id] < 0)) std::fprintf(stderr, "item %zu\n", id);
      assert(values[id] >= 0); // <- reported
      tile[id % 64] = values[id];
      context.barrier();
      values[id] = tile[(id + 1) % 64];
    });
  };
  rotate(false);
  values[70] = values[3000] = -1;
  rotate(true);
}
