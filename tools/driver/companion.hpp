// What an object carries so that the link step can parse its source again, and compile it again.
//
// It follows the object's last byte, as the signature of a kernel module does. Linkers ignore it and archives keep it.
// A tool that rewrites the object drops it, and rightly so: the source no longer describes such an object.
#pragma once
#include "arguments.hpp"

#include <cstdint>
#include <filesystem>
#include <map>

namespace pcc::driver {

struct companion {
  std::string folder, source; // where the compiler ran, and the source as it was named there
  words translator_options, clang_flags;
  words host, host_options;
  std::map<std::string, std::string> texts;    // of the source and the user's headers
  std::map<std::string, std::uint64_t> hashes; // of system headers and forced ones, which stay on the disk

  std::filesystem::path resolve(const std::string& file) const { return std::filesystem::path(folder) / file; }
  /// One of those on the disk that is not what it was, or nothing.
  std::string changed_header() const;
};

std::uint64_t hash_of_file(const std::filesystem::path& file);

/// An unfinished object has loops that depend on other files.
void attach(const companion& carried, bool is_unfinished, const std::filesystem::path& object);

bool has_companion(std::string_view object);
bool is_unfinished(std::string_view object);
/// Throws std::runtime_error if it is damaged.
companion companion_of(std::string_view object);

/// What a driver asks of pcc-link.
struct link_command {
  words host, arguments;
  std::string output;
  bool makes_shared_library = false;
};

void write_link_command(const std::filesystem::path& file, const link_command& command);
link_command read_link_command(const std::filesystem::path& file);

} // namespace pcc::driver
