// The link step. It links, and if an object has loops that depend on other files, translates that object again with
// the companions of all the others at hand, and links once more.
#pragma once
#include "../driver/companion.hpp"

namespace pcc::link {

/// `prefix` holds pcc's bin and include folders. Throws driver::child_failed when a compiler fails, and then leaves no
/// output.
void link_and_finish(const driver::link_command& command, const std::filesystem::path& prefix);

} // namespace pcc::link
