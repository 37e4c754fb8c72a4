// What --explain says about the data that a loop moves.
#pragma once

#include "parallelise/parallel_loop.hpp"

namespace pcc::emit {

/// A sentence for each array: how the loop uses it, and where its range comes from.
std::vector<std::string> explain_transfers(const ir::region& r, const parallelise::parallel_loop& loop);

/// The program's own arrays that it reads and writes, and those that are costly to move.
std::vector<std::string> summarise_transfers(const ir::region& r, const parallelise::parallel_loop& loop);

} // namespace pcc::emit
