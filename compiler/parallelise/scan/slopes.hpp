// How offsets move with a counter.
#pragma once

#include "ir/polynomial.hpp"
#include "ir/region.hpp"
#include "parallelise/reduce/running_state.hpp"

namespace pcc::parallelise {

/// For what an iteration computes: by how much it grows if the counter starts the iteration greater by 1.
class slopes {
public:
  slopes(const ir::region& r, const ir::block& body, ir::variable* counter);

  /// An invariant, or nothing if `e` is not linear in the counter. It holds while no 32-bit value wraps around.
  std::optional<ir::polynomial> of(const ir::expr& e) const;
  bool moves(const ir::expr& e) const { return analysis::mentions_any(e, moving_); }

  /// The variables that have a slope.
  variable_set linear() const;

private:
  const ir::region* region_;
  variable_set moving_;
  std::map<ir::variable*, ir::polynomial, ir::by_id> known_;
};

} // namespace pcc::parallelise
