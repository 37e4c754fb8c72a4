// Reductions that keep one candidate whole: a minimum with its position, a first hit, a last value.
#pragma once

#include "analysis/available_values.hpp"
#include "parallelise/reduce/running_state.hpp"

namespace pcc::parallelise {

/// An update takes its candidate if `guard && (is_empty || the candidate's keys are better) && late_guard`.
/// An arg-min has one key and a tuple several. A first hit has none, and neither has a last value, which wins ties.
struct selection {
  struct key {
    ir::expr best;      ///< in terms of the state
    ir::expr candidate; ///< what `best` is after the update
    bool least = false; ///< the smaller wins
  };
  std::vector<key> keys; ///< each breaks the ties of those before it
  ir::expr is_empty;     ///< may be null
  bool on_ties = false;  ///< a candidate that equals the best in all keys wins
  bool on_nan = false;   ///< the candidate wins if either key is NaN
  bool rounds = false;   ///< a key is stored with less precision than it is compared with
  ir::expr guard = ir::boolean(true), test, late_guard = ir::boolean(true); ///< only `test` reads the state

  /// Whether the candidates' keys are better than the best, or else equal to them and `breaks_tie` holds.
  ir::expr is_better(const ir::expr& breaks_tie) const;
  /// Whether both rank their candidates in the same way.
  bool ranks_like(const selection& other) const;
};

/// `if (condition)`, and then stores to the state.
struct update {
  ir::expr condition;
  /// The value of an expression just after the update, in terms of the values before it. Null if that is not known.
  std::function<ir::expr(const ir::expr&)> after;
  /// A spelling that equal values are likely to share.
  std::function<ir::expr(const ir::expr&)> spelled;
};

/// For a branch whose `then` does the stores. `before` holds just before it.
update update_of(const ir::branch& choice, const running_state& state, const analysis::available_values& before);

/// Decides what the condition means by its truth table, so that its spelling does not matter. What it cannot read as a
/// comparison of keys becomes `is_empty`: the caller must check that, and each `best`, for values that change.
std::optional<selection> match_selection(const update& u, const running_state& state);

} // namespace pcc::parallelise
