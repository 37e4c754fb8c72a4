#include "command_line.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>

#include <cstdlib>
#include <stdexcept>

namespace pcc::driver {
namespace {

using namespace opt;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> list) {
  return llvm::is_contained(list, word);
}

role role_of_option(const argument& option) {
  if (option.is({OPT_o})) return role::output;
  if (option.is({OPT_c, OPT_S, OPT_fsyntax_only})) return role::stage;
  if (option.is({OPT_save_temps_EQ, OPT_fdiagnostics_format_EQ, OPT_v, OPT_H, OPT_P, OPT_C, OPT_CC, OPT_dM, OPT_MJ,
                 OPT_fdirectives_only, OPT_fpch_preprocess}))
    return role::reporting;
  if (option.is({OPT_M_Group})) return role::dependencies;
  // Those two are in the linker's group, and reach the compiler too.
  const bool links = option.is({OPT_Link_Group, OPT_fuse_ld_EQ}) && !option.is({OPT_specs_EQ, OPT_coverage});
  return links ? role::linking : role::compiling;
}

/// Sorts what -Wp and -Xpreprocessor hand on. One may mix both roles, and an option's value may be in the next.
class preprocessor_words {
public:
  void add(const argument& wrapper, std::vector<sorted_argument>& to) {
    const std::size_t first = to.size();
    for (const std::string& word : wrapper.values) {
      const role kind = wants_value_ || word.starts_with("-M") ? role::dependencies : role::compiling;
      wants_value_ = !wants_value_ && is_one_of(word, {"-MD", "-MMD", "-MF", "-MT", "-MQ"});
      if (!wrapper.is({OPT_Wp_COMMA})) return to.push_back({wrapper, kind});
      if (to.size() == first || to.back().kind != kind) to.push_back({{{"-Wp"}, OPT_Wp_COMMA}, kind});
      to.back().text[0] += "," + word;
    }
  }

private:
  bool wants_value_ = false;
};

sorted_argument sort_input(const argument& input, const std::string& language, const driver_kind& driver) {
  const std::string extension = language == "none" ? std::filesystem::path(input.text[0]).extension() : "";
  // A C++ driver compiles .c files as C++ too.
  const bool is_c = language == "c" || (extension == ".c" && driver.is_for_c);
  const bool is_source =
      is_c || language == "c++" || is_one_of(extension, {".cpp", ".cc", ".cxx", ".c++", ".cp", ".C", ".CPP", ".c"});
  return {input, is_source ? role::source : role::other_input, language, is_c};
}

llvm::SmallVector<const char*> expand_response_files(std::span<const char* const> argv,
                                                     llvm::BumpPtrAllocator& storage) {
  llvm::SmallVector<const char*> expanded(argv.begin(), argv.end());
  llvm::cl::ExpansionContext context(storage, llvm::cl::TokenizeGNUCommandLine);
  if (llvm::Error error = context.expandResponseFiles(expanded)) throw std::runtime_error(toString(std::move(error)));
  return expanded;
}

/// The variable holds a path, or a command with arguments such as `ccache g++`.
words default_host(const driver_kind& driver) {
  const char* setting = std::getenv(driver.host_variable);
  if (!setting) return {driver.default_host};
  if (std::error_code ignored; std::filesystem::is_regular_file(setting, ignored)) return {setting};
  const words parts = split_command(setting);
  return parts.empty() ? words{driver.default_host} : parts;
}

/// Whether `rest` starts with one of pcc's own options, which is then taken from it.
bool take_own_option(std::span<const char* const>& rest, command_line& command) {
  llvm::StringRef word = rest[0];
  std::size_t count = 1;
  if (is_one_of(word, {"--strict-fp", "--explain", "--explain=verbose", "--openmp", "--embed-spirv", "--no-spirv"})) {
    command.translator_options.push_back(word.str());
    if (word == "--openmp") command.arguments.insert(command.arguments.begin(), {{{"-fopenmp"}}});
  } else if (word == "--no-companion") {
    command.adds_companion = false;
  } else if (word == "--stdpar") {
    command.has_stdpar = true;
  } else if (word == "--host") {
    // CMake's link command may have no option before its objects.
    const auto ends_host = [](llvm::StringRef next) { return next.starts_with('-') || next.ends_with(".o"); };
    for (; count < rest.size() && !ends_host(rest[count]); ++count) command.host.emplace_back(rest[count]);
    if (command.host.empty()) throw std::runtime_error("'--host' needs the host compiler after it");
  } else if (word.consume_front("--host=")) {
    command.host.push_back(word.str());
  } else if (word.consume_front("--host-only=")) {
    command.arguments.push_back({{{word.str()}}, role::host_only});
  } else {
    return false;
  }
  rest = rest.subspan(count);
  return true;
}

} // namespace

command_line parse_command_line(const driver_kind& driver, std::span<const char* const> argv) {
  llvm::BumpPtrAllocator storage;
  const auto all = expand_response_files(argv, storage);
  command_line command{driver};
  std::string language = "none";
  preprocessor_words handed_on;
  for (std::span<const char* const> rest = all; !rest.empty();) {
    if (const llvm::StringRef word = rest[0]; take_own_option(rest, command)) {
      if (word.split('=').first != "--host") command.without_host.push_back(word.str());
      continue;
    }
    const argument next = take_argument(rest);
    append(command.without_host, next.text);
    if (next.is({OPT_x})) language = next.values[0];
    else if (next.is({OPT_Wp_COMMA, OPT_Xpreprocessor})) handed_on.add(next, command.arguments);
    else if (next.is({OPT_INPUT})) command.arguments.push_back(sort_input(next, language, driver));
    else command.arguments.push_back({next, role_of_option(next)});
  }
  if (command.host.empty()) command.host = default_host(driver);
  // With no input to apply it to, -x still says what `-E -v` and the like report on.
  if (language != "none" && !command.has({OPT_INPUT})) command.arguments.push_back({{{"-x", language}}});
  return command;
}

words split_command(std::string_view text) {
  llvm::BumpPtrAllocator storage;
  llvm::StringSaver saver(storage);
  llvm::SmallVector<const char*> parts;
  llvm::cl::TokenizeGNUCommandLine(text, saver, parts);
  return {parts.begin(), parts.end()};
}

words spell(const std::vector<sorted_argument>& arguments) {
  words result;
  std::string language = "none";
  for (const sorted_argument& each : arguments) {
    if (each.is_input() && each.language != language) {
      language = each.language;
      append(result, {"-x", language});
    }
    append(result, each.text);
  }
  return result;
}

void command_line::add_include_paths(const std::filesystem::path& prefix) {
  // Naming the system's main folder would move it ahead of the C++ library, which breaks #include_next.
  if (prefix != "/usr") arguments.push_back({{{"-isystem", prefix / "include"}}});
  if (has_stdpar) arguments.push_back({{{"-I", prefix / "include" / "pcc" / "stdpar"}}});
}

bool command_line::has(std::initializer_list<ID> options) const {
  return llvm::any_of(arguments, [&](const sorted_argument& each) { return each.is(options); });
}

std::size_t command_line::count(role kind) const {
  return llvm::count_if(arguments, [&](const sorted_argument& each) { return each.kind == kind; });
}

std::optional<std::string> command_line::output() const {
  for (const sorted_argument& each : llvm::reverse(arguments))
    if (each.kind == role::output) return each.values[0];
  return std::nullopt;
}

bool command_line::compiles() const {
  // By their text, since Clang's tables lack many of these that g++ has.
  const auto only_prints = [](const argument& each) {
    return each.starts_with({"--help", "-print-", "--print-", "--version", "--target-help",
                             "--completion=", "-dumpversion", "-dumpfullversion", "-dumpmachine", "-dumpspecs"});
  };
  return !has({OPT_E, OPT_M, OPT_MM, OPT__HASH_HASH_HASH}) && llvm::none_of(arguments, only_prints);
}

bool sorted_argument::is_header() const {
  if (kind != role::other_input) return false;
  if (language != "none") return language.ends_with("-header");
  return is_one_of(std::filesystem::path(text[0]).extension().native(),
                   {".h", ".hh", ".hp", ".hpp", ".HPP", ".hxx", ".h++", ".H", ".tcc"});
}

bool command_line::links() const {
  const auto is_linked = [](const sorted_argument& each) { return each.is_input() && !each.is_header(); };
  return compiles() && count(role::stage) == 0 && llvm::any_of(arguments, is_linked);
}

words command_line::only(std::initializer_list<role> kinds) const {
  words result;
  for (const sorted_argument& each : arguments)
    if (llvm::is_contained(kinds, each.kind)) append(result, each.text);
  return result;
}

} // namespace pcc::driver
