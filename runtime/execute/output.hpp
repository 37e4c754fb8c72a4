// The memory in which kernels record their calls of printf and the like.
#pragma once

namespace pcc::runtime {

/// Frees what no launch is using. Otherwise all of it would be copied back from the device at exit.
void drop_idle_output();

} // namespace pcc::runtime
