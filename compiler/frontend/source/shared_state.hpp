// What the iterations of a loop share and change, for a body that may hold any C++.
#pragma once

#include "frontend/source/effects.hpp"

namespace pcc::frontend {

/// The expressions of `body` that must wait for all earlier iterations, since they lead to such state. `counters` tell
/// iterations apart, and `copied` variables are private. A store to an element that a counter picks is taken on trust.
/// Nothing if the body calls too much code to follow.
std::optional<std::vector<const clang::Expr*>>
uses_of_shared_state(const clang::Stmt* body, const variable_list& counters, const variable_list& copied);

} // namespace pcc::frontend
