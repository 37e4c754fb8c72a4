// Launching a loop that loads pointers and follows them.
#pragma once

#include "execute/checkpoint.hpp"
#include "inspect/rows.hpp"

namespace pcc::runtime {

/// As pcc_launch. The call's last two arrays and accesses are filled in from what `gather` finds: a packed copy of that
/// memory, and a table of pcc_i64 with the number of its segments and, for each in order, its first address and what to
/// add to an address to get an offset. On the host the copy may be null, and each address is then its own offset.
/// With `undo`, it saves the rows there first.
bool launch_gathered(const rows_call& loop, checkpoint* undo);

/// Frees the packed copies that are kept for later launches.
void drop_packed_rows();

} // namespace pcc::runtime
