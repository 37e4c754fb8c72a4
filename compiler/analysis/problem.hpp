// Questions about the iterations in which accesses happen, put to isl. Loop indices and host values are all named
// parameters of its sets, so a set is a condition on them.
#pragma once

#include "analysis/accesses.hpp"

#include <isl/cpp.h>

namespace pcc::analysis {

/// Thrown for an expression that isl cannot take.
struct not_affine {};

/// Which of two iterations an index belongs to.
enum class side : std::uint8_t { first, second };

/// Runs `ask` with a new allowance of isl's time. Returns false if that ran out or a condition was too large, and then
/// no answer may be used. Any other error of isl's is an internal error.
bool within_quota(const std::function<void()>& ask);

/// Constraints on two iterations. Copies share their names, so their sets can be combined.
class problem {
public:
  explicit problem(const ir::region& r);

  isl::set truth(bool value) const;
  isl::pw_aff value(const ir::polynomial& p, side of);
  isl::pw_aff index(const domain::loop& loop, side of) { return unknown(ir::use(loop.index), of); }

  /// What it cannot express is left out.
  void add_domain(const domain& in, side of);

  /// That the loops are not trivially short. What holds under this counts as proven.
  isl::set is_long(const domain& in, side of, int iterations = 16);

  /// The pairs of iterations that satisfy `extra`.
  isl::set solve(const isl::set& extra) const { return constraints_.intersect(extra); }

  /// What remains of `pairs` for the host values and the other side, whatever the indices of this one.
  isl::set without(side of, const isl::set& pairs) const;
  isl::set host_values(const isl::set& pairs) const { return without(side::first, without(side::second, pairs)); }

  /// Whether `values` holds all the host values that allow `extra`.
  bool holds_whenever(const isl::set& values, const isl::set& extra) const;

  /// A test for these host values.
  ir::expr condition(const isl::set& values) const;

  bool approximate = false; ///< it takes in iterations that do not happen
  bool incomplete = false;  ///< it leaves out iterations, so it can prove a conflict but not rule one out

private:
  void add_guard(const ir::expr& guard, side of);
  void add_limit(const domain::loop& loop, const ir::expr& count, side of);
  isl::set test(const ir::expr& e, side of);
  isl::pw_aff unknown(const ir::expr& e, side of);
  isl::pw_aff parameter(const ir::expr& e, std::optional<side> of);

  struct named_value {
    ir::expr value;
    std::optional<side> of; ///< nothing for an invariant
    isl::id name;
  };

  const ir::region& region_;
  std::shared_ptr<std::vector<named_value>> names_ = std::make_shared<std::vector<named_value>>();
  isl::set constraints_;
};

} // namespace pcc::analysis
