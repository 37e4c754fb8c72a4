// The constants that describe a kernel to the runtime.
#pragma once

#include "ir/kernel.hpp"

namespace pcc::emit {

/// Defines the pcc_kernel `kernel`. The rest are C++: its hash, flags that each follow a `|`, and the members after
/// `combine`, which each follow a comma.
std::string kernel_record(const ir::kernel& k, const std::string& id, const std::string& flags = "",
                          const std::string& rest = "");

} // namespace pcc::emit
