// The compiler is a process of its own, since a driver may have loaded another version of LLVM into this one.
#include "device/spirv_compiler.hpp"

#include "device/disk_cache.hpp"
#include "support/messages.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>

namespace pcc::runtime {
namespace {

[[noreturn]] void fail_to_make_spirv(const std::string& what, int number) {
  throw error(concat("its SPIR-V cannot be made: ", what, ": ", std::generic_category().message(number)));
}

/// Unlike a pipe, it never makes its writer wait for its reader.
class memory_file {
public:
  memory_file() {
    // Above the standard streams, which it replaces in the child, and which this process may have closed.
    const int made = memfd_create("pcc-spirv", MFD_CLOEXEC);
    descriptor_ = made < 0 ? made : fcntl(made, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    const int cause = errno;
    if (made >= 0) close(made);
    if (descriptor_ < 0) fail_to_make_spirv("no temporary file", cause);
  }
  memory_file(const memory_file&) = delete;
  memory_file& operator=(const memory_file&) = delete;
  ~memory_file() { close(descriptor_); }

  [[nodiscard]] int descriptor() const { return descriptor_; }

  void fill(const std::string& text) const {
    if (pwrite(descriptor_, text.data(), text.size(), 0) != std::ssize(text))
      fail_to_make_spirv("writing its source", errno);
  }

  [[nodiscard]] std::string content() const {
    std::string text(std::max<off_t>(lseek(descriptor_, 0, SEEK_END), 0), '\0');
    if (pread(descriptor_, text.data(), text.size(), 0) != std::ssize(text))
      fail_to_make_spirv("reading the result", errno);
    return text;
  }

private:
  int descriptor_ = -1;
};

/// It is found by its place beside this library, so that an installation can be moved.
std::string path_of_compiler() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&path_of_compiler), &library);
  std::error_code ignored;
  const auto file = std::filesystem::weakly_canonical(library.dli_fname != nullptr ? library.dli_fname : "", ignored);
  return file.parent_path().parent_path() / "libexec/pcc/pcc-spirv";
}

/// Runs a program with these standard streams, and with none of this one's settings for signals. False if it fails.
bool run_program(std::string path, std::string argument, const std::array<memory_file, 3>& streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int k = 0; k < std::ssize(streams); ++k) posix_spawn_file_actions_adddup2(&actions, streams[k].descriptor(), k);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none, all;
  sigemptyset(&none);
  sigfillset(&all);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  const std::array<char*, 3> words{path.data(), argument.data(), nullptr};
  pid_t child = 0;
  const int refusal = posix_spawn(&child, words[0], &actions, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (refusal != 0) fail_to_make_spirv(path, refusal);

  // A program that ignores SIGCHLD, or reaps every child itself, leaves no status. The output then has to tell.
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

} // namespace

std::string spirv_for(const std::string& source, pcc_u64 specialisable, const std::string& label) {
  const std::string key = concat("spirv\n", specialisable, "\n", source);
  if (std::optional<std::string> known = user_cache().load(key)) return std::move(*known);

  const std::string compiler = path_of_compiler();
  if (access(compiler.c_str(), F_OK) != 0)
    throw error(concat("it has no SPIR-V, and there is no '", compiler,
                       "' to make it; install pcc's translator too, or build the program with --embed-spirv"));
  const std::array<memory_file, 3> streams;
  const auto& [input, output, messages] = streams;
  input.fill(source);
  const bool succeeded = run_program(compiler, concat(specialisable), streams);
  std::string module = output.content();
  if (!succeeded || module.empty()) throw error(concat("'", compiler, "' could not compile it:\n", messages.content()));
  user_cache().store(key, label, module);
  return module;
}

} // namespace pcc::runtime
