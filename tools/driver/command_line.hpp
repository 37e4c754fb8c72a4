// What a command line for g++ or clang++ asks for.
#pragma once
#include "arguments.hpp"

#include <filesystem>
#include <optional>

namespace pcc::driver {

enum class role {
  source,       // a C++ file
  other_input,  // an object, a library, or a file in another language
  output,       // -o
  stage,        // -c, -S or -fsyntax-only
  dependencies, // -MD and its companions
  linking,      // matters only to the linker
  reporting,    // changes what the compiler prints or keeps, and would spoil its preprocessed output
  host_only,    // the user has said that it means nothing to a kernel
  compiling     // everything else
};

struct sorted_argument : argument {
  role kind = role::compiling;
  std::string language = "none"; // the -x in force at an input
};

struct command_line {
  words host;               // the host compiler, with any launcher before it
  words translator_options; // pcc's own options
  std::vector<sorted_argument> arguments;

  bool has(std::initializer_list<opt::ID> options) const;
  std::size_t count(role kind) const;
  std::optional<std::string> output() const;

  /// False when the command only preprocesses, or only prints something.
  bool compiles() const;
  bool links() const;

  /// The text of the arguments that have one of these roles.
  words only(std::initializer_list<role> kinds) const;
  /// The options that make the preprocessor alone write the dependency file that this command would for `source`.
  words dependency_options(const std::filesystem::path& source) const;
};

/// Expands response files and sorts out the arguments. Throws std::runtime_error.
command_line parse_command_line(std::span<const char* const> argv);

/// Arguments as a compiler takes them, with -x wherever the language changes.
words spell(const std::vector<sorted_argument>& arguments);

} // namespace pcc::driver
