// What a block does with variables and arrays.
#pragma once

#include "ir/memory.hpp"
#include "schedule/loops/shorthand.hpp"

#include <algorithm>
#include <set>

namespace pcc::schedule {

using variable_set = std::set<variable*, ir::by_id>;
using array_set = std::set<array*, ir::by_id>;

template <class Set> bool intersects(const Set& a, const Set& b) {
  return std::ranges::any_of(a, [&](auto* member) { return b.contains(member); });
}

/// The indices of loops count too.
variable_set assigned_in(const block& body);

/// The variables whose earlier values `body` may read.
variable_set inputs_of(const block& body);

/// The variables that have a new value whenever the end of `body` is reached.
variable_set always_assigned_in(const block& body);

array_set written_in(const block& body);
array_set touched_in(const block& body);

bool mentions_any(const expr& e, const variable_set& variables);
bool reads_any(const expr& e, const array_set& arrays);
bool has_loop(const block& body);
bool has_atomics(const block& body);
bool calls_costly_functions(const block& body);
bool writes_thread_arrays(const block& body);

/// Whether the expressions of `body` can be evaluated where the loop would not: they neither load nor divide integers.
bool is_harmless(const block& body);

/// The size of the code, leaving out the arithmetic on addresses.
int operations_in(const block& body);

/// How many of the first operands are evaluated whenever `e` is.
std::size_t certain_operands(const expr& e);

/// Calls `see` on the parts of `e` that are evaluated whenever `e` is, operands first.
void visit_certain(const expr& e, const std::function<void(const expr&)>& see);

/// The same for the expressions of `s` itself.
void visit_certain(const stmt& s, const std::function<void(const expr&)>& see);

/// Replaces every part of `body` that is the same as `old`.
void replace(block& body, const expr& old, const expr& value);

} // namespace pcc::schedule
