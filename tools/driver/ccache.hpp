// Working with ccache. It must run outside the driver: inside, it would see a translation with a new path each time,
// and a hit would not spare the translator.
#pragma once
#include "command_line.hpp"

namespace pcc::driver {

/// If the host compiler is launched by ccache, has ccache run the driver `self` instead. Returns whether it did.
bool run_under_ccache(const command_line& command, const std::filesystem::path& self);

/// Whether ccache wants the preprocessed source, to look it up.
bool is_asked_by_ccache(const command_line& command);
/// Adds line markers for all else that the object depends on: pcc, the host compiler, and what its companion holds.
void preprocess_for_ccache(command_line command, const std::filesystem::path& self);

} // namespace pcc::driver
