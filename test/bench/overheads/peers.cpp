#include "peers.hpp"

namespace theirs {
#include "kernels.inc"
} // namespace theirs
