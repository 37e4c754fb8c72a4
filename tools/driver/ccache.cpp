#include "ccache.hpp"
#include "make_companion.hpp"
#include "system.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/xxhash.h>

#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <set>
#include <sstream>

namespace pcc::driver {
namespace {

namespace fs = std::filesystem;

constexpr const char* launch_mark = "PCC_UNDER_CCACHE";

/// ccache sets its variable for a compiler whose result it may keep.
bool is_under_ccache() { return std::getenv(launch_mark) || std::getenv("CCACHE_DISABLE"); }

/// Takes ccache from the host's command, with what comes before it and its own settings.
words take_launcher(words& host) {
  auto end = std::ranges::find(host, "ccache", [](const std::string& word) { return fs::path(word).filename(); });
  if (end == host.end()) {
    // ccache may have taken the compiler's name.
    std::error_code ignored;
    const auto found = llvm::sys::findProgramByName(host[0]);
    const fs::path program = found ? fs::canonical(*found, ignored) : "";
    return program.filename() == "ccache" ? words{program} : words();
  }
  end = std::find_if(end + 1, host.end(), [](llvm::StringRef word) { return !word.contains('='); });
  words launcher(host.begin(), end);
  host.erase(host.begin(), end);
  return launcher;
}

/// Those that shape an object.
std::set<fs::path> files_of_pcc(const fs::path& self) {
  const fs::path prefix = self.parent_path().parent_path();
  std::set<fs::path> files{self, prefix / "bin" / "pcc-translate"};
  for (const fs::directory_entry& each : fs::recursive_directory_iterator(prefix / "include" / "pcc"))
    if (each.is_regular_file()) files.insert(each.path());
  return files;
}

} // namespace

bool run_under_ccache(const command_line& command, const fs::path& self) {
  if (is_under_ccache() || !command.has({opt::OPT_c}) || command.count(role::source) != 1) return false;
  words host = command.host, launcher = take_launcher(host), arguments;
  if (launcher.empty() || host.empty()) return false;
  launcher.push_back(self);
  // ccache would take a word that names a file for an input.
  for (const std::string& word : host) arguments.push_back("--host=" + word);
  append(arguments, command.without_host);
  scratch_space scratch;
  // Whatever its settings, ccache must look up what the driver preprocesses, and have it compile the source itself.
  const words settings{std::string(launch_mark) + "=1",
                       "CCACHE_NODIRECT=1",
                       "CCACHE_NODEPEND=1",
                       "CCACHE_CPP2=1",
                       "CCACHE_DIRECT",
                       "CCACHE_DEPEND",
                       "CCACHE_NOCPP2"};
  require_success(run_compiler(launcher, arguments, scratch, {.environment = settings}));
  return true;
}

bool is_asked_by_ccache(const command_line& command) {
  return is_under_ccache() && command.has({opt::OPT_E}) && command.count(role::source) == 1 &&
         !command.has({opt::OPT_P, opt::OPT_dM, opt::OPT_M, opt::OPT_MM});
}

void preprocess_for_ccache(command_line command, const fs::path& self) {
  scratch_space scratch;
  const fs::path folder = scratch.new_folder(), output = command.output().value_or("-");
  std::erase_if(command.arguments, [](const sorted_argument& each) { return each.kind == role::output; });
  command.add_include_paths(self.parent_path().parent_path());
  const words arguments = spell(command.arguments);
  require_success(run_compiler(command.host, arguments, scratch, {.output_file = folder / "text"}));
  require_success(run_compiler(command.host, {"--version"}, scratch, {.output_file = folder / "version"}));
  const std::string text = read_file(folder / "text");

  std::ostringstream markers, state;
  state << current_folder() << llvm::join(command.host, "\n") << read_file(folder / "version")
        << llvm::join(arguments, "\n");
  companion headers;
  add_headers(headers, text);
  for (const auto& [file, content] : headers.texts) state << content;
  for (const auto& [file, hash] : headers.hashes) state << hash;
  if (const std::string source = command.only({role::source})[0]; fs::is_regular_file(source))
    state << hash_of_file(source);
  for (const fs::path& file : files_of_pcc(self)) {
    state << hash_of_file(file);
    markers << "# 1 " << std::quoted(file.native()) << '\n';
  }
  // For `ccache pcc-c++`: its direct mode does not preprocess, and so would overlook another host compiler. It keeps
  // out of that mode if a file that a marker names has the name of this macro, as the driver has through this line.
  markers << "# 1 \"<pcc " << llvm::xxh3_64bits(state.str()) << " __TIME__>\"\n";
  if (output == "-") std::cout << text << markers.str();
  else write_file(output, text + markers.str());
}

} // namespace pcc::driver
