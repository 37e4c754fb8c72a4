#include "main.hpp"
#include "build.hpp"
#include "ccache.hpp"
#include "system.hpp"

#include <cstdio>
#include <cstdlib>

namespace pcc::driver {
namespace {

constexpr const char* usage = R"(usage: %s [option...] file...

Takes the arguments of %s or %s. Files with kernels are translated and then compiled by the
host compiler, other files go straight to it, and programs are linked with libpcc.

  --strict-fp       do not fuse or reorder floating-point arithmetic within an iteration
  --explain         say how each loop runs, and what holds it back; --explain=verbose adds its schedules
  --openmp          translate OpenMP's parallel loops too; implies -fopenmp
  --stdpar          run the standard algorithms that are given std::execution::par through pcc
  --embed-spirv     embed SPIR-V, so that Level Zero needs no translator at run time; slow to build
  --no-spirv        embed none, which is the default; it overrides --embed-spirv
  --no-companion    keep the source out of the object; kernels then cannot call into it, or out of it
  --host COMMAND    the host compiler, up to the next option or object; by default $%s, or else %s
  --host-only=FLAG  pass on a flag that pcc does not know, and that means nothing to a kernel
)";

/// Set for child processes, to notice when the host compiler leads back to this program.
constexpr const char* nesting_mark = "PCC_INSIDE_DRIVER";

void run_driver(const driver_kind& kind, std::span<const char* const> arguments) {
  if (std::getenv(nesting_mark))
    throw std::runtime_error(std::string("the host compiler is ") + kind.name + " itself; set " + kind.host_variable +
                             " to a compiler such as " + kind.gcc);

  command_line command = parse_command_line(kind, arguments);
  if (command.has({opt::OPT_help})) {
    std::printf(usage, kind.name, kind.gcc, kind.clang, kind.host_variable, kind.default_host);
    return;
  }
  if (command.arguments.empty()) throw std::runtime_error(std::string("no input files; see ") + kind.name + " --help");
  const std::filesystem::path self = std::filesystem::canonical("/proc/self/exe");
  if (run_under_ccache(command, self)) return;
  setenv(nesting_mark, "1", 1);
  if (is_asked_by_ccache(command)) preprocess_for_ccache(command, self);
  else build(std::move(command), self.parent_path().parent_path());
}

} // namespace

int driver_main(const driver_kind& kind, int argc, char** argv) {
  return run_as_program(kind.name, [&] { run_driver(kind, {argv + 1, argv + argc}); });
}

} // namespace pcc::driver
