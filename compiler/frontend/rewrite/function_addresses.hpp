// The addresses by which a kernel tells apart the targets of a call through a pointer.
#pragma once

#include "frontend/lower/lower.hpp"
#include "frontend/rewrite/site_context.hpp"

namespace pcc::frontend {

/// An expression for the address, valid at the top of the file.
std::string function_address(const root_source& root, const marked_loop& loop, generated_code& code);

/// Adds what stores the addresses that only a lambda's type can name.
void note_lambda_addresses(generated_code& code);

} // namespace pcc::frontend
