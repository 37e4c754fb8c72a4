// The names of the files that a compiler writes besides its output, such as .d, .gcno, .dwo and those of -save-temps.
#pragma once
#include "command_line.hpp"
#include "system.hpp"

namespace pcc::driver {

inline std::filesystem::path object_name(const std::filesystem::path& source) {
  return source.filename().replace_extension(".o");
}

/// The names depend on the whole command, by rules that differ between compilers. So the host is asked, with -###.
class side_files {
public:
  side_files(const command_line& command, scratch_space& scratch);

  /// Whether the code depends on those names, so that the link step must keep them when it compiles a file again.
  bool are_named_in_object() const;
  /// They keep the names when `source` is compiled by itself, to an object in another folder.
  words options(const std::filesystem::path& source) const;
  /// They make the preprocessor alone write the dependency file.
  words dependency_options(const std::filesystem::path& source) const;
  /// With -save-temps.
  std::optional<std::filesystem::path> kept_object(const std::filesystem::path& source) const;

private:
  std::string named(const std::filesystem::path& source, const char* extension) const;

  const command_line& command_;
  std::optional<std::string> prefix_; // -dumpdir
  words bases_, extensions_;          // -dumpbase and -dumpbase-ext, of each input. Only GCC has them
};

} // namespace pcc::driver
