// What the runtime keeps about each loop in the source. It outlives a library that is unloaded.
#pragma once

#include <pcc/detail/call.h>

#include <atomic>
#include <string>

namespace pcc::runtime {

struct kernel_record {
  std::string place;                          ///< As `location` gives it.
  std::atomic<bool> is_built_for_gpu = false; ///< Under `auto`.
};

kernel_record& record_of(const pcc_kernel& kernel);

} // namespace pcc::runtime
