// What changes in the body of one loop, and by how much.
#pragma once

#include "ir/memory.hpp"
#include "ir/region.hpp"

namespace pcc::simplify {

class inductions {
public:
  /// The body of the `marked` loop cannot step a variable: only its condition and its increment can.
  inductions(const ir::region& r, const ir::block& body, const ir::variable* index, bool marked);

  bool is_on_host(const ir::expr& e) const { return region_->is_invariant(e); }
  bool is_invariant(const ir::expr& e) const;
  /// How much `e` grows in an iteration in which nothing wraps around, as an i64, or null.
  ir::expr slope(const ir::expr& e) const;
  /// The parts of `e`, which has a slope, that change and may wrap around. Each comes after those inside it.
  std::vector<ir::expr> wrapping_parts(const ir::expr& e) const;

  std::map<ir::variable*, ir::expr, ir::by_id>
      steps;                              ///< of the variables that grow by the same amount in each iteration
  std::set<const ir::variable*> wrapping; ///< those whose steps may overflow, even if their type is signed or wide

private:
  /// `value - v`, if that is invariant.
  ir::expr step_of(const ir::expr& value, const ir::variable* v) const;

  const ir::region* region_;
  std::map<const ir::variable*, int> assignments_;
  std::vector<ir::store> stores_;
};

} // namespace pcc::simplify
