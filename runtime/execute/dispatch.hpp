// Running a loop where the settings and the thread's scope say.
#pragma once

#include "execute/loop.hpp"

namespace pcc::runtime {

/// No job is in its way any more. Under `auto`, a loop that cannot run on the GPU runs on the CPU, with a warning.
void dispatch(const loop& work, workspace& space);

} // namespace pcc::runtime
