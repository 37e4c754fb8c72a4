// What --explain says of a loop that has become a kernel.
#pragma once

#include "frontend/lower/lower.hpp"
#include "frontend/rewrite/site_context.hpp"

namespace pcc::frontend {

/// Adds to the file's explanation, unless another instantiation has said the same.
void explain_kernel(const marked_loop& loop, const lowered_loop& lowered, const emit::compilation& compiled,
                    site_context& context);

} // namespace pcc::frontend
