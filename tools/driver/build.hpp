#pragma once
#include "command_line.hpp"

namespace pcc::driver {

/// Does what the host compiler would do for `command`, but translates the sources that have kernels first.
/// `prefix` holds pcc's bin, include and lib folders. Throws child_failed when a compiler fails.
void build(command_line command, const std::filesystem::path& prefix);

} // namespace pcc::driver
