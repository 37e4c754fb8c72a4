// Whether thread 0 may take all the iterations of the loops in a region that keeps its threads.
#pragma once

#include "frontend/openmp/team.hpp"

namespace pcc::frontend {

/// Returns how the region may rely on which thread gets which iteration, or nothing. OpenMP promises an assignment only
/// under `schedule(static)`, but programs count on even shares without it too.
std::string find_reliance_on_assignment(const openmp_region& region, const clang::FunctionDecl* function,
                                        const openmp_directives& directives);

} // namespace pcc::frontend
