// Each copy of a reduction evaluates code that the serial loop may have passed over. That code must not trap.
#pragma once

#include "analysis/definitions.hpp"
#include "ir/region.hpp"

namespace pcc::parallelise {

/// Whether evaluating the node `e` may fail for an iteration's data: it divides by data, or indexes with data.
bool may_trap(const ir::expr& e, const analysis::definitions& known,
              const std::function<bool(const ir::expr&)>& is_invariant);

class speculation {
public:
  speculation(const ir::region& r, const ir::block& body) : region_(r), known_(body, true) {}

  bool may_trap(const ir::expr& e) const;
  /// Whether `e` indexes with data where the array's end is not known.
  bool has_unbounded_look_up(const ir::expr& e) const;

  /// `e` with 0 for each part that would trap. What `tested` evaluates is safe already. An unbounded look-up gets the
  /// bounds of its allocation, for which see `bound_look_ups`.
  ir::expr harmless(const ir::expr& e, const ir::expr& tested = ir::boolean(true)) const;
  /// The same for all of `body`. Returns false if it has an unbounded look-up.
  bool make_harmless(ir::block& body, const ir::expr& tested = ir::boolean(true)) const;

  /// Whether an access is within the bounds that `harmless` would give it.
  ir::expr is_inside(const ir::array* a, const ir::expr& offset, ir::type t) const;

private:
  bool is_risky(const ir::expr& node) const;
  ir::expr extent_of(const ir::array* a) const;
  ir::expr guarded(const ir::expr& e, const ir::expr& tested, bool& is_safe) const;

  const ir::region& region_;
  analysis::definitions known_;
};

/// Leaves it to the host to find the bounds that `harmless` has given to unbounded look-ups. Returns the condition
/// under which it finds none.
ir::expr bound_look_ups(ir::region& r, ir::block& body);

} // namespace pcc::parallelise
