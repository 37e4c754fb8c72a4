// What `pcc --suggest` has found in a program's files: the list that it prints, and the marks that --fix adds.
#pragma once

#include "frontend/rewrite/options.hpp"

#include <filesystem>
#include <map>

namespace pcc::driver {

class suggestions {
public:
  /// `folder` is the one in which the file was compiled.
  void add(const std::vector<frontend::suggestion>& found, const std::filesystem::path& folder);

  [[nodiscard]] std::string listing(bool are_marked) const;
  /// The new text of each file that has a loop to mark.
  [[nodiscard]] std::map<std::filesystem::path, std::string> marked_files() const;

private:
  std::map<std::filesystem::path, std::map<unsigned, frontend::suggestion>> files_; ///< by their offsets
};

} // namespace pcc::driver
