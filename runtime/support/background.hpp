// Threads for starting a driver and compiling, while no launch is waiting for that.
#pragma once

#include <functional>

namespace pcc::runtime {

/// `task` throws nothing. It may never run, if the program exits first.
void run_in_background(std::function<void()> task);

/// Waits for the tasks that are running, and drops all others from now on.
void stop_background_work();

} // namespace pcc::runtime
