// Child processes and temporary files. Everything here throws std::system_error when the system refuses.
#pragma once
#include "arguments.hpp"

#include <filesystem>
#include <functional>

namespace pcc::driver {

/// Ends the program with a child's exit status. The child has already said why.
struct child_failed {
  int status;
};

/// Runs `work` and gives the exit status, with a message for what it throws. A signal that would end the program stops
/// the running child instead, and is raised once the destructors have run.
int run_as_program(const char* name, const std::function<void()>& work);

struct run_options {
  std::filesystem::path input_file, output_file;
  std::filesystem::path error_file; // takes standard error
  words environment;                // NAME=value sets a variable, and NAME alone removes it
  std::filesystem::path folder;     // to run in
};

/// For a compiler that reads a translation, whose name must stay out of the files that these variables name.
inline words without_dependency_variables() { return {"DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES"}; }

/// Runs a command, found on the PATH, and returns its exit status.
int run(const words& command, const run_options& options = {});

inline void require_success(int status) {
  if (status != 0) throw child_failed{status};
}

/// As the shell names it, with any symbolic links.
std::string current_folder();
std::string read_file(const std::filesystem::path& file);
void write_file(const std::filesystem::path& file, std::string_view text);

/// A folder that is made on first use, and removed with all that it holds.
class scratch_space {
public:
  scratch_space() = default;
  scratch_space(const scratch_space&) = delete;
  scratch_space& operator=(const scratch_space&) = delete;
  ~scratch_space();

  std::filesystem::path new_folder();

private:
  std::filesystem::path root_;
  int folders_ = 0;
};

/// For a tool that takes `@file`, which it gets if the arguments are too long for a command.
int run_compiler(words command, words arguments, scratch_space& scratch, const run_options& options = {});

/// Options that make `translation` compile as if it were `source`, for a compiler that runs in `folder`.
words options_in_place_of(const std::filesystem::path& source, const std::filesystem::path& translation,
                          const std::string& folder);

} // namespace pcc::driver
