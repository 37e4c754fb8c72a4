#include "command_line.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>

#include <cstdlib>
#include <stdexcept>

namespace pcc::driver {
namespace {

using names = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view word, names list) { return llvm::is_contained(list, word); }

bool starts_with_one_of(std::string_view word, names list) {
  return llvm::any_of(list, [&](std::string_view prefix) { return word.starts_with(prefix); });
}

bool takes_next_word(std::string_view option) {
  // clang-format off
  return is_one_of(option, {
      "-o", "-x", "-A", "-B", "-D", "-I", "-L", "-T", "-U", "-e", "-l", "-u", "-z", "-MF", "-MJ", "-MQ", "-MT",
      "-idirafter", "-imacros", "-imultilib", "-include", "-include-pch", "-iprefix", "-iquote", "-isysroot",
      "-isystem", "-isystem-after", "-cxx-isystem", "-iwithprefix", "-iwithprefixbefore", "-Xassembler", "-Xclang",
      "-Xlinker", "-Xpreprocessor", "-aux-info", "-dumpbase", "-dumpbase-ext", "-dumpdir", "-mllvm", "-rpath",
      "-specs", "-target", "-wrapper", "--param", "--sysroot", "--output", "--include", "--include-directory",
      "--define-macro", "--undefine-macro", "--std", "--serialize-diagnostics"});
  // clang-format on
}

role role_of_option(std::string_view option) {
  if (starts_with_one_of(option, {"-o", "--output"})) return role::output;
  if (is_one_of(option, {"-c", "-S", "-fsyntax-only"})) return role::stage;
  if (starts_with_one_of(option, {"-MD", "-MMD", "-MP", "-MF", "-MT", "-MQ", "-Wp,-MD,", "-Wp,-MMD,"}))
    return role::dependencies;
  if (starts_with_one_of(option, {"-l", "-L", "-Wl,", "-fuse-ld=", "-shared", "-static"}) ||
      is_one_of(option, {"-Xlinker", "-T", "-e", "-r", "-s", "-u", "-z", "-pie", "-no-pie", "-rdynamic", "-rpath"}))
    return role::linking;
  if (starts_with_one_of(option, {"-save-temps", "-fdiagnostics-format"}) ||
      is_one_of(option, {"-v", "-H", "-P", "-C", "-CC", "-dM", "-MJ", "-fdirectives-only", "-fpch-preprocess"}))
    return role::reporting;
  return role::compiling;
}

role role_of_input(const std::filesystem::path& file, const std::string& language) {
  // A C++ driver compiles .c files as C++ too.
  const bool by_name = is_one_of(file.extension().native(), {".cpp", ".cc", ".cxx", ".c++", ".cp", ".C", ".CPP", ".c"});
  return language == "c++" || (language == "none" && by_name) ? role::source : role::other_input;
}

words expand_response_files(std::span<const char* const> argv) {
  llvm::BumpPtrAllocator storage;
  llvm::SmallVector<const char*> expanded(argv.begin(), argv.end());
  llvm::cl::ExpansionContext context(storage, llvm::cl::TokenizeGNUCommandLine);
  if (llvm::Error error = context.expandResponseFiles(expanded)) throw std::runtime_error(toString(std::move(error)));
  return {expanded.begin(), expanded.end()};
}

/// PCC_CXX holds a path, or a command with arguments such as `ccache g++`.
words default_host() {
  const char* setting = std::getenv("PCC_CXX");
  if (!setting) return {"c++"};
  if (std::error_code ignored; std::filesystem::is_regular_file(setting, ignored)) return {setting};
  llvm::BumpPtrAllocator storage;
  llvm::StringSaver saver(storage);
  llvm::SmallVector<const char*> parts;
  llvm::cl::TokenizeGNUCommandLine(setting, saver, parts);
  return parts.empty() ? words{"c++"} : words(parts.begin(), parts.end());
}

/// The value of an option that is written as `-ovalue`, `-o value` or `--output=value`.
std::string value_of(const words& option) {
  if (option.size() > 1) return option.back();
  return option[0].substr(option[0].starts_with("--") ? option[0].find('=') + 1 : 2);
}

} // namespace

command_line parse_command_line(std::span<const char* const> argv) {
  const words all = expand_response_files(argv);
  command_line command;
  std::string language = "none";
  for (auto next = all.begin(); next != all.end();) {
    const std::string& word = *next++;
    if (is_one_of(word, {"--strict-fp", "--explain", "--openmp", "--embed-spirv", "--no-spirv"})) {
      command.translator_options.push_back(word);
      if (word == "--openmp") command.arguments.insert(command.arguments.begin(), {role::compiling, {"-fopenmp"}});
    } else if (word == "--host") {
      while (next != all.end() && !next->starts_with('-')) command.host.push_back(*next++);
      if (command.host.empty()) throw std::runtime_error("'--host' needs the host compiler after it");
    } else if (word == "-" || !word.starts_with('-')) {
      command.arguments.push_back({role_of_input(word, language), {word}, language});
    } else {
      words option{word};
      if (takes_next_word(word)) {
        if (next == all.end()) throw std::runtime_error("'" + word + "' needs a value after it");
        option.push_back(*next++);
      }
      if (word.starts_with("-x")) language = value_of(option);
      else command.arguments.push_back({role_of_option(word), std::move(option)});
    }
  }
  if (command.host.empty()) command.host = default_host();
  // With no input to apply it to, -x still says what `-E -v` and the like report on.
  if (language != "none" && command.count(role::source) + command.count(role::other_input) == 0)
    command.arguments.push_back({role::compiling, {"-x", language}});
  return command;
}

words spell(const std::vector<argument>& arguments) {
  words result;
  std::string language = "none";
  for (const argument& each : arguments) {
    if ((each.kind == role::source || each.kind == role::other_input) && each.language != language) {
      language = each.language;
      append(result, {"-x", language});
    }
    append(result, each.text);
  }
  return result;
}

bool command_line::has(names options) const {
  return llvm::any_of(arguments, [&](const argument& each) { return is_one_of(each.text[0], options); });
}

std::size_t command_line::count(role kind) const {
  return llvm::count_if(arguments, [&](const argument& each) { return each.kind == kind; });
}

std::optional<std::string> command_line::output() const {
  for (const argument& each : llvm::reverse(arguments))
    if (each.kind == role::output) return value_of(each.text);
  return std::nullopt;
}

bool command_line::compiles() const {
  const auto only_prints = [](const argument& each) {
    return starts_with_one_of(each.text[0], {"--help", "-print-", "--print-"}) ||
           is_one_of(each.text[0], {"--version", "-dumpversion", "-dumpfullversion", "-dumpmachine", "-dumpspecs"});
  };
  return !has({"-E", "-M", "-MM", "-###"}) && llvm::none_of(arguments, only_prints);
}

bool command_line::links() const {
  const auto is_linked = [](const argument& each) {
    if (each.kind != role::other_input) return each.kind == role::source;
    const std::filesystem::path extension = std::filesystem::path(each.text[0]).extension();
    if (each.language != "none") return !each.language.ends_with("-header");
    return !is_one_of(extension.native(), {".h", ".hh", ".hpp", ".hxx", ".h++", ".H", ".tcc"});
  };
  return compiles() && count(role::stage) == 0 && llvm::any_of(arguments, is_linked);
}

words command_line::only(std::initializer_list<role> kinds) const {
  words result;
  for (const argument& each : arguments)
    if (llvm::is_contained(kinds, each.kind)) append(result, each.text);
  return result;
}

words command_line::dependency_options(const std::filesystem::path& source) const {
  words result = only({role::dependencies});
  const auto given = [&](names options) {
    return llvm::any_of(result, [&](const std::string& word) { return starts_with_one_of(word, options); });
  };
  if (!given({"-MD", "-MMD"})) return result;
  std::filesystem::path target = output().value_or(source.filename().replace_extension(".o"));
  if (!given({"-MT", "-MQ"})) append(result, {"-MQ", target});
  if (!given({"-MF"})) append(result, {"-MF", target.replace_extension(".d")});
  return result;
}

} // namespace pcc::driver
