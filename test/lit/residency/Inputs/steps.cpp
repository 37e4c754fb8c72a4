// Twenty steps on 256 KiB, with a look at one element after each. As a program, and as a library.
#include "stirred.hpp"

#include <pcc/pcc.hpp>

extern "C" int run_steps(int wraps) {
  stirred data;
  const pcc::buffer<unsigned> wrapped = wraps != 0 ? pcc::wrap(data.values) : pcc::buffer<unsigned>();
  for (int step = 0; step < 20; ++step) REQUIRE(data.stir()[30'000] == data.model[30'000]);
  return data.is_right() ? 0 : 1;
}

int main(int argc, char** /*argv*/) { return run_steps(argc - 1); }
