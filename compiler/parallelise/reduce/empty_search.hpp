// Searches that start empty: `if (at < 0 && hit) at = i`, and `if (at < 0 || x[i] < best) best = x[i], at = i`.
#pragma once

#include "parallelise/reduce/single_update.hpp"

namespace pcc::parallelise {

using value_map = std::map<const ir::variable*, ir::expr>;

ir::expr with_values(const ir::expr& e, const value_map& values);

/// Whether the variable that takes the position of a copy's candidate has done so.
inline ir::expr happened(const ir::expr& when) { return ir::less_equal(ir::integer(0), when); }

struct empty_search {
  struct site : single_update {
    ir::expr test;                           ///< the part of the condition that reads the keys
    ir::expr guard = ir::boolean(true);      ///< the rest
    ir::expr late_guard = ir::boolean(true); ///< the part of the guard that follows the test
    value_map values;                        ///< that it gives the group, in full
  };

  trial& copy;
  std::vector<site> sites;
  variable_set keys, group; ///< those that the conditions read, and all that the updates set
  value_map starts;

  bool is_tainted(const ir::expr& e) const;
  /// Whether `e` reads the keys, and nothing else that changes.
  bool is_about_state(const ir::expr& e) const;
  const std::string& name() const { return (*keys.begin())->name; }
};

/// Whether every test only asks if the search is still open. If so, it is added to `found`. `original` is the body that
/// the trial has copied.
bool match_first_hit(const empty_search& search, const ir::block& original, reductions& found);

/// Whether every test takes the first candidate or a better one. If so, the search is added to `found`.
bool match_first_or_best(const empty_search& search, reductions& found);

} // namespace pcc::parallelise
