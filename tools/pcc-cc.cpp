// pcc-cc: stands in for the C compiler, and translates the files that have kernels on the way.
#include "driver/main.hpp"

int main(int argc, char** argv) {
  return pcc::driver::driver_main({.name = "pcc-cc",
                                   .host_variable = "PCC_CC",
                                   .default_host = "cc",
                                   .gcc = "gcc",
                                   .clang = "clang",
                                   .is_for_c = true},
                                  argc, argv);
}
