// A source file as the host compiler sees it, and how to make Clang see the same.
#pragma once
#include "command_line.hpp"

namespace pcc::driver {

/// What the host compiler prints when it preprocesses a file with `-E -dD -v`.
struct host_view {
  std::string text; // the preprocessed file, with its macros
  std::string log;  // standard error, with the include paths
  /// An empty folder that was given as the first -isystem. In the log it parts the user's paths from the system's.
  std::filesystem::path first_system_path;
};

bool has_marked_loops(std::string_view preprocessed);

/// Whether the file has a marked loop or uses pcc's library.
bool may_use_pcc(const host_view& view);
bool may_have_openmp_loops(const host_view& view, const command_line& command);

/// For a view that was made with -I- and -dI: a header that Clang would find beside the file that includes it, while
/// the host compiler takes another. Empty if there is none.
std::string header_behind_barrier(const host_view& view);

/// Flags that give Clang the host's standard, macros, include paths and the headers that `options` include. They may
/// name files written to `folder`.
words clang_flags(const host_view& view, const std::vector<argument>& options, const std::filesystem::path& folder);

} // namespace pcc::driver
