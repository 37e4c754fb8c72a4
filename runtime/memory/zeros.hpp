// Memory of the runtime's own, which takes no room on the host or on a device until it is used there.
#pragma once

#include "memory/storage.hpp"

namespace pcc::runtime {

/// How much of it the host is likely to touch.
enum class density { dense, sparse };

/// It is in the registry, as a buffer, and ends when it has been removed there and nobody has a share.
std::shared_ptr<storage> allocate_zeros(std::int64_t bytes, std::int64_t alignment, density used);

} // namespace pcc::runtime
