// --openmp: OpenMP's loops as marked loops. Each keeps its directives, for the launches that decline.
#pragma once

#include "frontend/rewrite/site.hpp"

namespace pcc::frontend {

/// Translates the loops that can go to a device, and warns about the others.
void translate_openmp(clang::ASTContext& ast, const found_loops& found, site_context& context);

} // namespace pcc::frontend
