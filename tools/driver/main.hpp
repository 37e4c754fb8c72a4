// What pcc-c++ and pcc-cc share, which is all but their names and their defaults.
#pragma once
#include "command_line.hpp"

namespace pcc::driver {

/// Returns the exit status.
int driver_main(const driver_kind& kind, int argc, char** argv);

} // namespace pcc::driver
