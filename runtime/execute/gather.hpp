// Launching a loop that loads pointers and follows them.
#pragma once

namespace pcc::runtime {

/// Frees the packed copies that are kept for later launches.
void drop_packed_rows();

} // namespace pcc::runtime
