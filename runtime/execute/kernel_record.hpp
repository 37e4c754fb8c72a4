// What the runtime keeps about each loop in the source. It outlives a library that is unloaded.
#pragma once

#include <pcc/abi.h>

#include <atomic>
#include <string>

namespace pcc::runtime {

struct kernel_record {
  std::string place; ///< As `location` gives it.

  enum class build { not_begun, under_way, over };
  std::atomic<build> for_gpu = build::not_begun; ///< Under `auto`.
};

kernel_record& record_of(const pcc_kernel& kernel);

} // namespace pcc::runtime
