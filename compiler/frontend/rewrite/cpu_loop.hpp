// [[parallel("cpu")]] on a body that has no IR. It stays C++, in a lambda that each of the host's threads runs.
#pragma once

#include "frontend/rewrite/site_context.hpp"

namespace pcc::frontend {

/// Throws ir::refusal.
void translate_host_loop(const std::vector<marked_loop>& instances, bool needs_other_files, site_context& context);

} // namespace pcc::frontend
