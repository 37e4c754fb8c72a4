// How the site of a loop in C reaches the user's variables.
#pragma once

#include "frontend/lower/lower.hpp"
#include "frontend/rewrite/site_context.hpp"

namespace pcc::frontend {

/// An expression of C, valid at the loop, for the root's address as a pcc_i64.
std::string address_in_c(const root_source& root, site_context& context);

} // namespace pcc::frontend
