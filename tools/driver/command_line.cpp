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
  if (option.is({OPT_M_Group}) || option.starts_with({"-Wp,-MD,", "-Wp,-MMD,"})) return role::dependencies;
  // Those two are in the linker's group, and reach the compiler too.
  const bool links = option.is({OPT_Link_Group, OPT_fuse_ld_EQ}) && !option.is({OPT_specs_EQ, OPT_coverage});
  return links ? role::linking : role::compiling;
}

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
  llvm::BumpPtrAllocator storage;
  llvm::StringSaver saver(storage);
  llvm::SmallVector<const char*> parts;
  llvm::cl::TokenizeGNUCommandLine(setting, saver, parts);
  return parts.empty() ? words{driver.default_host} : words(parts.begin(), parts.end());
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
  for (std::span<const char* const> rest = all; !rest.empty();) {
    if (take_own_option(rest, command)) continue;
    const argument next = take_argument(rest);
    if (next.is({OPT_x})) language = next.values[0];
    else if (next.is({OPT_INPUT})) command.arguments.push_back(sort_input(next, language, driver));
    else command.arguments.push_back({next, role_of_option(next)});
  }
  if (command.host.empty()) command.host = default_host(driver);
  // With no input to apply it to, -x still says what `-E -v` and the like report on.
  if (language != "none" && !command.has({OPT_INPUT})) command.arguments.push_back({{{"-x", language}}});
  return command;
}

words spell(const std::vector<sorted_argument>& arguments) {
  words result;
  std::string language = "none";
  for (const sorted_argument& each : arguments) {
    if ((each.kind == role::source || each.kind == role::other_input) && each.language != language) {
      language = each.language;
      append(result, {"-x", language});
    }
    append(result, each.text);
  }
  return result;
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
    return each.starts_with({"--help", "-print-", "--print-", "--version", "-dumpversion", "-dumpfullversion",
                             "-dumpmachine", "-dumpspecs"});
  };
  return !has({OPT_E, OPT_M, OPT_MM, OPT__HASH_HASH_HASH}) && llvm::none_of(arguments, only_prints);
}

bool command_line::links() const {
  const auto is_linked = [](const sorted_argument& each) {
    if (each.kind != role::other_input) return each.kind == role::source;
    const std::filesystem::path extension = std::filesystem::path(each.text[0]).extension();
    if (each.language != "none") return !each.language.ends_with("-header");
    return !is_one_of(extension.native(), {".h", ".hh", ".hpp", ".hxx", ".h++", ".H", ".tcc"});
  };
  return compiles() && count(role::stage) == 0 && llvm::any_of(arguments, is_linked);
}

words command_line::only(std::initializer_list<role> kinds) const {
  words result;
  for (const sorted_argument& each : arguments)
    if (llvm::is_contained(kinds, each.kind)) append(result, each.text);
  return result;
}

words command_line::dependency_options(const std::filesystem::path& source) const {
  words result = only({role::dependencies});
  if (!has({OPT_MD, OPT_MMD})) return result;
  std::filesystem::path target = output().value_or(source.filename().replace_extension(".o"));
  if (!has({OPT_MT, OPT_MQ})) append(result, {"-MQ", target});
  if (!has({OPT_MF})) append(result, {"-MF", target.replace_extension(".d")});
  return result;
}

} // namespace pcc::driver
