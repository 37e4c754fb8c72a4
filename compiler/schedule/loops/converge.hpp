// Making every work-item of a group reach every barrier, as devices and the loops of the host demand.
#pragma once

#include "schedule/loops/work_groups.hpp"

namespace pcc::schedule {

struct converged {
  block body;
  variable_set varying; ///< all other variables have one value in the whole group
};

/// Where work-items may disagree on the way to a barrier or a shuffle, all take that way, and those that would not
/// have taken it do nothing there. Shuffles go through local memory, unless a device has them; `item` is the number
/// of the work-item. With `on_host`, the statements that assign a variable which is not varying do nothing else, and
/// read no memory that the kernel writes.
converged converge(context& c, work_groups w, const expr& item, bool on_host);

/// Whether `s` is or holds a barrier or a shuffle.
bool synchronises(const stmt& s);

/// Makes a group end at its next barrier or shuffle, once one of its work-items has ended the program.
block stopping_together(context& c, block body, const expr& item);

} // namespace pcc::schedule
