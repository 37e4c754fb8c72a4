// One form for the many ways to spell the update of a reduction, such as `std::min` of tuples or `ok && f(x)`.
#pragma once

#include "analysis/available_values.hpp"
#include "parallelise/reduce/running_state.hpp"
#include "parallelise/reduce/speculation.hpp"

namespace pcc::parallelise {

enum class update_form : std::uint8_t {
  select, ///< for a fold: `v = test ? x : v`, which has a vector form
  branch, ///< for a selection: `if (test) { stores }`, with all that reads the state in the test
};

/// Brings the updates of `state` into one form, by forward substitution and if-conversion. `outlive` are the variables
/// that matter after an iteration. Statements with no effect may leave a branch that tests the state; it returns
/// whether one of those might have trapped.
bool normalise_updates(const ir::region& r, ir::block& body, const running_state& state, const variable_set& outlive,
                       update_form form);

} // namespace pcc::parallelise
