// Launches that stand for an OpenMP loop, which OpenMP's threads run if the launch declines.
#pragma once

namespace pcc::runtime {

/// The threads that would run the loop which the calling thread is launching. 0 unless it is OpenMP's.
int threads_of_openmp_loop();

} // namespace pcc::runtime
