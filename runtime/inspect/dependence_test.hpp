// Whether the iterations of a loop update the same element, where only the data can tell.
#pragma once

#include "inspect/footprint.hpp"
#include "inspect/overlap.hpp"

namespace pcc::runtime {

/// Tests each suspect array, and makes the verdict one to run in order if iterations meet there.
void test_suspects(const pcc_call& call, footprint& touched, verdict& found);

} // namespace pcc::runtime
