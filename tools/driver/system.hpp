// Child processes and temporary files. Everything here throws std::system_error when the system refuses.
#pragma once
#include "arguments.hpp"

#include <filesystem>

namespace pcc::driver {

/// Ends the program with a child's exit status. The child has already said why.
struct child_failed {
  int status;
};

/// Makes a signal that ends the program stop the running child instead, so that destructors still run.
void defer_signals();
/// Ends the program by the deferred signal, if there was one.
void raise_deferred_signal();

struct run_options {
  std::filesystem::path output_file;
  std::filesystem::path error_file; // takes standard error
  words environment;                // more NAME=value settings
};

/// Runs a command, found on the PATH, and returns its exit status.
int run(const words& command, const run_options& options = {});

inline void require_success(int status) {
  if (status != 0) throw child_failed{status};
}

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

} // namespace pcc::driver
