// GCC finds `name.gch` for `name`, even where the header itself is not on the path, as in Meson's builds. The
// translator needs the header, so a precompiled one carries a companion that says where it came from.
#pragma once
#include "command_line.hpp"

namespace pcc::driver {

/// After `command` has run.
void note_origin_if_precompiled(const command_line& command);

/// Options that put the source on the path, for the precompiled header that the output of -fpch-preprocess names.
words path_to_precompiled_source(std::string_view preprocessed, const driver_kind& driver);

} // namespace pcc::driver
