// Gathers the files that the host compiler has read for a source.
#pragma once
#include "companion.hpp"
#include "host_view.hpp"

namespace pcc::driver {

/// Gives `carried` the texts or the hashes of the headers that the line markers name.
void add_headers(companion& carried, std::string_view preprocessed);

/// Gives `carried`, which has its source and its flags, the texts and the hashes of all that those name. What is in
/// `scratch` gets a name that is the same in each run.
void add_files(companion& carried, const host_view& view, const std::filesystem::path& scratch);

} // namespace pcc::driver
