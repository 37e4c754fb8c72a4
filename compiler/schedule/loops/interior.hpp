// Edges apart from the interior: the box of iterations in which no index is clamped or wraps, and no test for an edge
// holds.
#pragma once

#include "schedule/loops/nest.hpp"

namespace pcc::schedule {

/// For a stencil: the same nest with a plain body, and with the body as it was for its `border`.
std::optional<nest> with_border_apart(context& c, const nest& n);

/// A launch constant under which, at some value of each axis that `test` mentions, it holds in all iterations of the
/// nest's inner loops. Null if that is not known.
expr holds_somewhere(context& c, const nest& n, const expr& test);

} // namespace pcc::schedule
