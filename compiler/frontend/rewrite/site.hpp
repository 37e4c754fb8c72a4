// One marked loop in the source: its kernels, one for each instantiation, and the call that launches them.
#pragma once

#include "frontend/rewrite/site_context.hpp"

namespace pcc::frontend {

/// `instances` are the same statement in each function that it is part of. Reports what is refused, and
/// returns whether nothing was.
bool translate_site(const std::vector<marked_loop>& instances, site_context& context);

/// Changes and reports nothing. Returns the first refusal, or else shows `see` each instance as a parallel loop.
std::optional<ir::remark> examine_site(const std::vector<marked_loop>& instances, site_context& context,
                                       const std::function<void(const emit::compilation&)>& see);

/// Only the expression that launches it, and is 0 if the launch declines. Throws the first refusal.
std::string launch_of(const std::vector<marked_loop>& instances, site_context& context);

} // namespace pcc::frontend
