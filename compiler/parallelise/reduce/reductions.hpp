// What becomes of the variables that outlive an iteration of the marked loop.
#pragma once

#include "ir/memory.hpp"
#include "ir/region.hpp"

namespace pcc::parallelise {

using variable_set = std::set<ir::variable*, ir::by_id>;

/// The state that iterations reduce into, as ir::kernel describes it.
struct reductions {
  std::vector<ir::accumulator> accumulators;
  std::vector<ir::expr> starts; ///< of each accumulator, before the loop
  ir::block combine;
  ir::order order = ir::order::any;
  std::vector<std::string> explanation;

  /// Variables that other accumulators stand in for, and what gives them their values after the loop.
  variable_set replaced;
  ir::block finish;

  /// Boolean accumulators that become true if the loop was no reduction after all, each with a message.
  std::vector<std::pair<ir::variable*, std::string>> faults;

  /// Conditions on host values under which the loop must run in order, each with the reason.
  std::vector<std::pair<ir::expr, std::string>> obstacles;

  bool has(ir::variable* v) const;

  /// Adds an accumulator, and returns its `other`.
  ir::expr add(ir::symbols& names, ir::variable* v, ir::expr start, ir::expr identity);
};

/// The marked loop's body, and what is known about the variables that it assigns.
struct carried_state {
  ir::region& region;
  ir::block& body;
  std::map<const ir::variable*, ir::expr> starts; ///< of those that have a value before the loop
  variable_set carried;                           ///< an iteration may read what an earlier one wrote
  variable_set results;                           ///< something reads them after the loop
  variable_set doubts; ///< each is set instead of an error path that the serial loop might not take
};

/// Rewrites `body` to keep what the combining needs. Throws a refusal for a variable that is no reduction.
reductions find_reductions(ir::region& r, ir::block& body, const std::map<const ir::variable*, ir::expr>& starts,
                           const std::set<const ir::variable*>& live_out);

/// Whether `v` only gathers values with one associative operation. If so, it is added to `found`.
bool match_fold(carried_state& state, ir::variable* v, reductions& found);

/// Whether `v` is a running minimum or maximum that other variables follow. If so, they are all added to `found`.
bool match_selection(carried_state& state, ir::variable* v, reductions& found);

/// Whether `v` is the index of a minimum or maximum whose value is looked up each time, as in `x[i] < x[v]`.
bool match_position(carried_state& state, ir::variable* v, reductions& found);

/// Whether `v` is one of several keys by which the best candidate is chosen, each breaking the ties of those before it.
bool match_ranking(carried_state& state, ir::variable* v, reductions& found);

/// Whether `v` is set by a search that stops at its first hit, or whose first candidate wins without a contest.
bool match_first_candidate(carried_state& state, ir::variable* v, reductions& found);

/// Whether `v` and one other variable are the parts of a product of complex numbers.
bool match_complex_product(carried_state& state, ir::variable* v, reductions& found);

/// `v && f(x)` is a branch when f needs statements. If they have no effect, this makes them always run. `body` is a
/// copy of the state's.
void evaluate_eagerly(ir::block& body, const ir::variable* v, const carried_state& state);

/// The `keys` and the variables that the `updates` set along with them, or nothing if those have any other effect, or
/// if anything but the updates' conditions reads the keys.
std::optional<variable_set> followers(const carried_state& state, const std::vector<ir::branch*>& updates,
                                      const variable_set& keys);

/// `e` without the conversions that keep every value.
ir::expr bare(ir::expr e);
/// Whether `a` and `b` differ only in such conversions.
bool is_same_value(const ir::expr& a, const ir::expr& b);

/// A test of whether `candidate` should replace `best`.
struct contest {
  ir::expr best, candidate;
  bool least = false;   ///< the smaller wins
  bool on_ties = false; ///< an equal candidate wins too
  bool on_nan = false;  ///< the candidate wins when either is NaN
};

/// The contest that `condition` holds, if its only use of the tainted values is one comparison that must be true.
std::optional<contest> contest_in(const ir::expr& condition, const std::function<bool(const ir::expr&)>& is_tainted);

/// Whether storing `value` stores the contest's candidate. Both may use the variables that `body` assigns just once.
bool is_candidate(const contest& c, const ir::expr& value, const ir::block& body);

} // namespace pcc::parallelise
