// Finding the loops that have no mark, and would run in parallel with one.
#pragma once

#include "frontend/rewrite/site_context.hpp"

namespace pcc::frontend {

/// Outermost first. A loop inside one that would run in parallel is left out.
std::vector<suggestion> suggest_loops(const found_loops& found, site_context& context);

} // namespace pcc::frontend
