// pcc-c++: stands in for the C++ compiler, and translates the files that have kernels on the way.
#include "driver/main.hpp"

int main(int argc, char** argv) {
  return pcc::driver::driver_main(
      {.name = "pcc-c++", .host_variable = "PCC_CXX", .default_host = "c++", .gcc = "g++", .clang = "clang++"}, argc,
      argv);
}
