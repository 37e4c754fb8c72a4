// --openmp: OpenMP's loops as marked loops. Each keeps its directive, for the launches that the host must run.
#pragma once

#include "frontend/rewrite/site.hpp"
#include "frontend/source/openmp_directives.hpp"

namespace pcc::frontend {

/// Translates the loops that can go to a device, and warns about the others.
void translate_openmp(const openmp_directives& directives, const found_loops& found, site_context& context);

} // namespace pcc::frontend
