// Program slicing.
#pragma once

#include "ir/stmt.hpp"
#include <map>
#include <set>

namespace pcc::simplify {

/// The `notes`, each at the statement of `body` that owns it, and as much of `body` as they and `sink` need. It has
/// none of the body's effects on the user's memory. Where a side of a branch `is_left_out`, the other always runs.
ir::block slice_for(const ir::block& body, const std::map<const ir::stmt*, ir::block>& notes,
                    const ir::variable* sink = nullptr,
                    const std::function<bool(const ir::block&)>& is_left_out = nullptr);

/// As much of `body` as the last values of the variables need.
ir::block slice_for_values(const ir::block& body, const std::set<const ir::variable*>& wanted);

} // namespace pcc::simplify
