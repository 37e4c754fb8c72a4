// What pcc-c++ and pcc-cc run to link: pcc-link COMMAND-FILE. It is apart from them, because it loads LLVM.
#include "driver/system.hpp"
#include "link/finish.hpp"

int main(int argc, char** argv) {
  using namespace pcc::driver;
  return run_as_program("pcc-link", [&] {
    if (argc != 2) throw std::runtime_error("this is for pcc-c++ and pcc-cc to run; link with one of those");
    const std::filesystem::path prefix = std::filesystem::canonical("/proc/self/exe").parent_path() / ".." / "..";
    pcc::link::link_and_finish(read_link_command(argv[1]), prefix.lexically_normal());
  });
}
