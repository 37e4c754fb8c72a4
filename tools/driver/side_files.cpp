#include "side_files.hpp"

#include <llvm/ADT/StringExtras.h>

namespace pcc::driver {

namespace fs = std::filesystem;

side_files::side_files(const command_line& command, scratch_space& scratch) : command_(command) {
  const fs::path log = scratch.new_folder() / "commands";
  words arguments = spell(command.arguments);
  arguments.emplace_back("-###");
  run_compiler(command.host, arguments, scratch, {.output_file = "/dev/null", .error_file = log});
  const std::string commands = read_file(log);
  for (const llvm::StringRef line : llvm::split(commands, '\n')) {
    const words parts = line.starts_with(' ') ? split_command(line) : words();
    for (std::size_t k = 1; k < parts.size(); ++k) {
      if (parts[k - 1] == "-dumpdir") prefix_ = parts[k];
      if (parts[k - 1] == "-dumpbase") bases_.push_back(parts[k]);
      if (parts[k - 1] == "-dumpbase-ext") extensions_.push_back(parts[k]);
    }
  }
}

bool side_files::are_named_in_object() const {
  return std::ranges::any_of(command_.arguments, [](const argument& each) {
    return each.is({opt::OPT_coverage}) ||
           each.starts_with({"-ftest-coverage", "-fprofile-", "-fbranch-probabilities", "-gsplit-dwarf"});
  });
}

words side_files::options(const fs::path& source) const {
  if (bases_.empty()) {
    // Clang gives a prefix only to a link. Otherwise the files lie beside the object.
    if (prefix_) return {"-dumpdir", *prefix_};
    if (!are_named_in_object()) return {};
    return {"-dumpdir", "." / fs::path(command_.output().value_or("")).parent_path() / ""};
  }
  const bool is_only = bases_.size() == 1;
  return {"-dumpdir",      prefix_.value_or(""),
          "-dumpbase",     is_only ? bases_[0] : source.filename().string(),
          "-dumpbase-ext", !is_only ? source.extension().string() : extensions_.empty() ? "" : extensions_[0]};
}

std::string side_files::named(const fs::path& source, const char* extension) const {
  if (bases_.empty()) return source.filename().replace_extension(extension);
  const words given = options(source);
  llvm::StringRef base = given[3];
  base.consume_back(given[5]);
  return given[1] + base.str() + extension;
}

words side_files::dependency_options(const fs::path& source) const {
  words result = command_.only({role::dependencies});
  const auto mentions = [&](const char* option) {
    return llvm::any_of(result, [&](llvm::StringRef word) { return word.contains(option); });
  };
  const bool is_asked = command_.has({opt::OPT_MD, opt::OPT_MMD});
  // Clang takes -Wp,-MD,file for its own -MD.
  const bool takes_target = is_asked || (bases_.empty() && (mentions("-Wp,-MD,") || mentions("-Wp,-MMD,")));
  const std::optional<fs::path> output = command_.output();
  // With no -o, GCC's preprocessor finds the target by itself.
  if (takes_target && !command_.has({opt::OPT_MT, opt::OPT_MQ}) && (output || bases_.empty()))
    append(result, {"-MQ", output.value_or(object_name(source))});
  if (is_asked && !command_.has({opt::OPT_MF}))
    append(result, {"-MF", output ? fs::path(*output).replace_extension(".d").string() : named(source, ".d")});
  return result;
}

std::optional<fs::path> side_files::kept_object(const fs::path& source) const {
  const auto option =
      std::ranges::find_if(command_.arguments, [](const argument& each) { return each.is({opt::OPT_save_temps_EQ}); });
  if (option == command_.arguments.end()) return std::nullopt;
  const bool is_beside_output = bases_.empty() && option->values == words{"obj"};
  return fs::path(is_beside_output ? command_.output().value_or("") : "").parent_path() / named(source, ".o");
}

} // namespace pcc::driver
