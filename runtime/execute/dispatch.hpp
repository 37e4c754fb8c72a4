// Running a loop where the settings and the thread's scope say.
#pragma once

#include "execute/loop.hpp"

namespace pcc::runtime {

/// The thread's placement, unless the kernel can run only on the CPU.
int placement_of(const pcc_kernel& kernel);

/// No job is in its way any more. Under `auto`, a loop that cannot run on the GPU runs on the CPU, with a warning.
void dispatch(const loop& work, workspace& space);

} // namespace pcc::runtime
