// The program's own loop takes over at the iteration that ends it.
#pragma once

#include "frontend/rewrite/site_context.hpp"

namespace pcc::frontend {

/// The first clause of a `for` loop of either kind, or null.
const clang::Stmt* init_of(const clang::Stmt* loop);

/// Makes a range-for skip the iterations that the launch has run. Any other loop has had its variables stepped. Throws
/// a refusal.
void skip_iterations_done(const marked_loop& loop, site_context& context);

} // namespace pcc::frontend
