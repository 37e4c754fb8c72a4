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

/// Whether it is safe to follow, ahead of the loop, what the arrays with a flag of `sources` hold. If the loop may
/// change that first, it is made to run in order. Accesses that have no range yet are not compared.
bool admit_inspection(pcc_call& call, int sources);

/// Whether an access that has no range could meet another array or a scalar, where one of the two is written.
bool may_collide_anywhere(const pcc_call& call, const pcc_access& lost);

/// The accesses have their final ranges. With `inspected`, those rest on the arrays that the inspector read.
verdict test_overlaps(const pcc_call& call, bool inspected);

} // namespace pcc::runtime
