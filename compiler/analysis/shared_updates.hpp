// Elements that an iteration both reads and changes, and that others may pick too.
#pragma once

#include "analysis/accesses.hpp"
#include "analysis/definitions.hpp"

namespace pcc::analysis {

class shared_updates {
public:
  shared_updates(const ir::region& r, const ir::counted_loop& loop)
      : region_(r), loop_(loop), known_(loop.body, true) {}

  /// Whether `write` and `other` make up such an update, whose result would depend on the order of the iterations.
  /// `may_meet` says that their offsets are known to repeat.
  bool is_update(const access& write, const access& other, bool may_meet) const;

private:
  /// What picks the element in an iteration of the marked loop: the offset, less the steps of inner loops.
  ir::polynomial choice_of(const ir::expr& offset) const;
  bool is_data(const ir::expr& e) const { return ir::reads_memory(e) || known_.is_unsteady(e); }
  bool may_repeat(const ir::polynomial& choice) const;
  bool is_workspace(const access& write, const access& read) const;
  bool changes_one_bit(const access& a) const;
  bool only_sets_flags(const access& write, const access& read) const;

  const ir::region& region_;
  const ir::counted_loop& loop_;
  definitions known_;
};

} // namespace pcc::analysis
