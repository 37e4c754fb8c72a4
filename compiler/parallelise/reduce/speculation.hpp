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

  /// `e` with 0 for each part that would trap, but for an unbounded look-up. What `tested` evaluates is safe already.
  ir::expr harmless(const ir::expr& e, const ir::expr& tested = ir::boolean(true)) const;
  /// The same for all of `body`. Returns false if an unbounded look-up remains.
  bool make_harmless(ir::block& body, const ir::expr& tested = ir::boolean(true)) const;

private:
  bool is_risky(const ir::expr& node) const;
  ir::expr extent_of(const ir::array* a) const;
  ir::expr guarded(const ir::expr& e, const ir::expr& tested, bool& is_safe) const;

  const ir::region& region_;
  analysis::definitions known_;
};

} // namespace pcc::parallelise
