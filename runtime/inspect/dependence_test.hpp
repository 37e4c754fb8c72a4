// Whether the iterations of a loop update the same element, where only the data can tell.
#pragma once

#include "execute/loop.hpp"
#include "inspect/overlap.hpp"

namespace pcc::runtime {

/// Tests each suspect array, and makes the verdict one to run in order if iterations meet there.
void test_suspects(const pcc_call& call, workspace& space, verdict& found);

} // namespace pcc::runtime
