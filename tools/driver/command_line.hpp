// What a command line for GCC or Clang asks for.
#pragma once
#include "arguments.hpp"

#include <filesystem>
#include <optional>

namespace pcc::driver {

/// What differs between pcc-c++ and pcc-cc.
struct driver_kind {
  const char *name, *host_variable, *default_host;
  const char *gcc, *clang; // the commands that it stands in for
  bool is_for_c = false;
};

enum class role {
  source,       // a file of C or C++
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
  bool is_c = false;             // of a source

  bool is_input() const { return kind == role::source || kind == role::other_input; }
  bool is_header() const;
};

struct command_line {
  driver_kind driver;
  words host;               // the host compiler, with any launcher before it
  words translator_options; // pcc's own options
  bool has_stdpar = false;
  std::vector<sorted_argument> arguments;
  bool adds_companion = true;
  words without_host; // the whole command, but for --host

  /// Those of the pcc in `prefix`.
  void add_include_paths(const std::filesystem::path& prefix);

  bool has(std::initializer_list<opt::ID> options) const;
  std::size_t count(role kind) const;
  std::optional<std::string> output() const;

  /// False when the command only preprocesses, or only prints something.
  bool compiles() const;
  bool links() const;

  /// The text of the arguments that have one of these roles.
  words only(std::initializer_list<role> kinds) const;
};

/// Expands response files and sorts out the arguments. Throws std::runtime_error.
command_line parse_command_line(const driver_kind& driver, std::span<const char* const> argv);

/// By the rules of a response file.
words split_command(std::string_view text);

/// Arguments as a compiler takes them, with -x wherever the language changes.
words spell(const std::vector<sorted_argument>& arguments);

} // namespace pcc::driver
