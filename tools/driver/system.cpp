#include "system.hpp"

#include <fcntl.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <numeric>
#include <sstream>
#include <system_error>

namespace pcc::driver {
namespace {

volatile std::sig_atomic_t deferred_signal = 0, running_child = 0;

extern "C" void pass_signal_on(int signal) {
  deferred_signal = signal;
  if (running_child != 0) kill(running_child, signal);
}

[[noreturn]] void fail(const std::string& action, const std::string& subject, int code = errno) {
  throw std::system_error(code, std::generic_category(), "cannot " + action + " '" + subject + "'");
}

std::vector<char*> pointers_to(words& strings) {
  std::vector<char*> result;
  for (std::string& each : strings) result.push_back(each.data());
  result.push_back(nullptr);
  return result;
}

words environment_with(const words& settings) {
  words result = settings;
  std::erase_if(result, [](const std::string& setting) { return setting.find('=') == std::string::npos; });
  for (char** inherited = environ; *inherited; ++inherited) {
    const std::string_view name(*inherited, std::strcspn(*inherited, "="));
    bool replaced = false;
    for (const std::string& setting : settings) replaced |= setting.substr(0, setting.find('=')) == name;
    if (!replaced) result.emplace_back(*inherited);
  }
  return result;
}

pid_t spawn(words command, const run_options& options) {
  words environment = environment_with(options.environment);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const auto& [stream, file] :
       {std::pair(STDOUT_FILENO, &options.output_file), std::pair(STDERR_FILENO, &options.error_file)})
    if (!file->empty())
      posix_spawn_file_actions_addopen(&actions, stream, file->c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  if (!options.input_file.empty())
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, options.input_file.c_str(), O_RDONLY, 0);
  if (!options.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, options.folder.c_str());
  pid_t child = 0;
  const int code = posix_spawnp(&child, command[0].c_str(), &actions, nullptr, pointers_to(command).data(),
                                pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (code != 0) fail("run", command[0], code);
  return child;
}

} // namespace

int run_as_program(const char* name, const std::function<void()>& work) {
  for (int signal : {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM})
    if (std::signal(signal, SIG_IGN) != SIG_IGN) std::signal(signal, pass_signal_on);
  int status = 0;
  try {
    work();
  } catch (const child_failed& failure) {
    status = failure.status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: error: %s\n", name, error.what());
    status = 1;
  }
  if (deferred_signal == 0) return status;
  std::signal(deferred_signal, SIG_DFL);
  std::raise(deferred_signal);
  return status;
}

int run(const words& command, const run_options& options) {
  const pid_t child = spawn(command, options);
  running_child = child;
  if (deferred_signal != 0) kill(child, deferred_signal);
  int status = 0;
  while (waitpid(child, &status, 0) < 0)
    if (errno != EINTR) fail("wait for", command[0]);
  running_child = 0;
  if (deferred_signal != 0) throw child_failed{1};
  if (WIFSIGNALED(status)) throw std::runtime_error("'" + command[0] + "' was ended: " + strsignal(WTERMSIG(status)));
  return WEXITSTATUS(status);
}

std::string current_folder() {
  llvm::SmallString<256> here;
  if (const std::error_code failure = llvm::sys::fs::current_path(here)) throw std::system_error(failure);
  return here.str().str();
}

std::string read_file(const std::filesystem::path& file) {
  const std::ifstream stream(file, std::ios::binary);
  if (!stream) fail("read", file);
  std::ostringstream text;
  text << stream.rdbuf();
  return std::move(text).str();
}

void write_file(const std::filesystem::path& file, std::string_view text) {
  std::ofstream stream(file, std::ios::binary);
  if (!(stream << text << std::flush)) fail("write", file);
}

scratch_space::~scratch_space() {
  std::error_code ignored;
  if (!root_.empty()) std::filesystem::remove_all(root_, ignored);
}

std::filesystem::path scratch_space::new_folder() {
  if (root_.empty()) {
    std::string pattern = std::filesystem::absolute(std::filesystem::temp_directory_path() / "pcc-XXXXXX");
    if (!mkdtemp(pattern.data())) fail("create", pattern);
    root_ = pattern;
  }
  std::filesystem::path folder = root_ / std::to_string(folders_++);
  std::filesystem::create_directory(folder);
  return folder;
}

int run_compiler(words command, words arguments, scratch_space& scratch, const run_options& options) {
  // Well under the limit that Linux sets on a command and its environment together.
  constexpr std::size_t longest_command = 100'000;
  const auto add_size = [](std::size_t size, const std::string& word) { return size + word.size() + 1; };
  if (std::accumulate(arguments.begin(), arguments.end(), std::size_t{0}, add_size) > longest_command) {
    std::ostringstream text;
    for (const std::string& word : arguments) text << std::quoted(word) << '\n';
    const std::filesystem::path file = scratch.new_folder() / "arguments";
    write_file(file, text.str());
    arguments = {"@" + file.string()};
  }
  append(command, arguments);
  return run(command, options);
}

words options_in_place_of(const std::filesystem::path& source, const std::filesystem::path& translation,
                          const std::string& folder) {
  // The translation names the headers beside the source by absolute paths, which the first turns back. The second keeps
  // the temporary folder's random name out of the object.
  return {"-ffile-prefix-map=" + folder + "/./=", "-ffile-prefix-map=" + (translation.parent_path() / "").string() +
                                                      "=" + (source.parent_path() / "").string()};
}

} // namespace pcc::driver
