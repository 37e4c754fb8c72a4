// Whether pointers that overlap at run time make iterations depend on each other.
#pragma once

#include <pcc/detail/call.h>

#include <string>

namespace pcc::runtime {

struct verdict {
  int independent_loops = 0; ///< Zero if the loop must run in order.
  bool aliased = false;
  std::string reason; ///< Why it must.
};

/// Says that no more than so many of the collapsed loops are independent. `obstacle` must outlive the call.
inline void limit_independence(pcc_call& call, int loops, const char* obstacle) {
  if (loops >= call.independent_loops) return;
  call.independent_loops = loops;
  call.obstacle = obstacle;
}

/// The accesses have their final ranges. With `inspected`, those rest on the arrays that the inspector read.
verdict test_overlaps(const pcc_call& call, bool inspected);

} // namespace pcc::runtime
