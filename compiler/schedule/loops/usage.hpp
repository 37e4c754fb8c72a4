// What schedules ask about a block.
#pragma once

#include "analysis/liveness.hpp"
#include "schedule/loops/shorthand.hpp"

namespace pcc::schedule {

using analysis::array_set, analysis::variable_set, analysis::intersects;
using analysis::assigned_in, analysis::inputs_of, analysis::touched_in, analysis::written_in;
using analysis::certain_operands, analysis::mentions_any, analysis::reads_any, analysis::visit_certain;

bool has_loop(const block& body);
bool has_atomics(const block& body);
bool calls_costly_functions(const block& body);
bool writes_thread_arrays(const block& body);

/// Whether the expressions of `body` can be evaluated where the loop would not: they neither load nor divide integers.
bool is_harmless(const block& body);

/// The size of the code, leaving out the arithmetic on addresses.
int operations_in(const block& body);

/// Replaces every part of `body` that is the same as `old`.
void replace(block& body, const expr& old, const expr& value);

} // namespace pcc::schedule
