// What statements read and change, and which parts of an expression are evaluated.
#pragma once

#include "ir/memory.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace pcc::analysis {

using variable_set = std::set<ir::variable*, ir::by_id>;
using array_set = std::set<ir::array*, ir::by_id>;

template <class Set> bool intersects(const Set& a, const Set& b) {
  return std::ranges::any_of(a, [&](auto* member) { return b.contains(member); });
}

/// The variables that `body` gives a value, the indices of loops included, and in how many places it does.
variable_set assigned_in(const ir::block& body);
std::map<const ir::variable*, int> count_assignments(const ir::block& body);

array_set written_in(const ir::block& body);
array_set touched_in(const ir::block& body);
bool mentions_any(const ir::expr& e, const variable_set& variables);
bool reads_any(const ir::expr& e, const array_set& arrays);

/// Whether `part` uses a value that an atomic update or a shuffle of `whole` returns, which a slice cannot compute.
bool uses_results_of(const ir::block& part, const ir::block& whole);

/// How many of the first operands are evaluated whenever `e` is.
std::size_t certain_operands(const ir::expr& e);

/// The condition under which `e` evaluates operand `k`. `first` stands for its first operand.
ir::expr guard_of_operand(const ir::expr& e, std::size_t k, const ir::expr& first);

/// Calls `see` on the parts of `e`, or of the statement's own expressions, that are sure to be evaluated. Operands
/// come first.
void visit_certain(const ir::expr& e, const std::function<void(const ir::expr&)>& see);
void visit_certain(const ir::stmt& s, const std::function<void(const ir::expr&)>& see);

} // namespace pcc::analysis
