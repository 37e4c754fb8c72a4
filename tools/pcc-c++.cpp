// pcc-c++: stands in for the C++ compiler, and translates the files that have kernels on the way.
#include "driver/build.hpp"
#include "driver/system.hpp"

#include <cstdio>
#include <cstdlib>

namespace {

constexpr const char* usage = R"(usage: pcc-c++ [option...] file...

Takes the arguments of g++ or clang++. Files with kernels are translated and then compiled by the
host compiler, other files go straight to it, and programs are linked with libpcc.

  --strict-fp       do not fuse or reorder floating-point arithmetic within an iteration
  --explain         say for each loop how it is mapped, what it moves and what held it back
  --openmp          translate OpenMP's parallel loops too; implies -fopenmp
  --embed-spirv     embed SPIR-V, so that Level Zero needs no translator at run time; slow to build
  --no-spirv        embed none, which is the default; it overrides --embed-spirv
  --host COMMAND    the host compiler, up to the next option; by default $PCC_CXX, or else c++
  --host-only=FLAG  pass on a flag that pcc does not know, and that means nothing to a kernel
)";

/// Set for child processes, to notice when the host compiler leads back to this program.
constexpr const char* nesting_mark = "PCC_INSIDE_DRIVER";

int run_driver(std::span<const char* const> arguments) {
  using namespace pcc::driver;
  try {
    if (std::getenv(nesting_mark))
      throw std::runtime_error("the host compiler is pcc-c++ itself; set PCC_CXX to a compiler such as g++");
    setenv(nesting_mark, "1", 1);

    command_line command = parse_command_line(arguments);
    if (command.has({opt::OPT_help})) {
      std::fputs(usage, stdout);
      return 0;
    }
    if (command.arguments.empty()) throw std::runtime_error("no input files; see pcc-c++ --help");
    build(std::move(command), std::filesystem::canonical("/proc/self/exe").parent_path().parent_path());
    return 0;
  } catch (const child_failed& failure) {
    return failure.status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "pcc-c++: error: %s\n", error.what());
    return 1;
  }
}

} // namespace

int main(int argc, char** argv) {
  pcc::driver::defer_signals();
  const int status = run_driver({argv + 1, argv + argc});
  pcc::driver::raise_deferred_signal();
  return status;
}
