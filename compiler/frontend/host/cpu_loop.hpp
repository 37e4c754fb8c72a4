// [[parallel("cpu")]] on a body that has no IR. It stays C++, in a lambda that each of the host's threads runs.
#pragma once

#include "frontend/site.hpp"

namespace pcc::frontend {

/// Throws ir::refusal.
void translate_host_loop(const std::vector<marked_loop>& instances, site_context& context);

} // namespace pcc::frontend
