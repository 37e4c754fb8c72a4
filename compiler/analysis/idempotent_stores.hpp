// Stores of one value, as in `if (!seen[k]) seen[k] = true`, and the reads that cannot tell when they happen.
#pragma once

#include "analysis/accesses.hpp"
#include "analysis/definitions.hpp"
#include "analysis/effects.hpp"

namespace pcc::analysis {

class idempotent_stores {
public:
  idempotent_stores(const ir::region& r, const ir::counted_loop& loop);

  /// A condition on host values. Unless it holds, the loop ends the same whether or not `read` sees what `write` stores
  /// in another iteration.
  ir::expr may_matter(const access& write, const access& read) const;

private:
  /// `e` with its variables written out. Null if it reads what the loop writes.
  ir::expr steady(const ir::expr& e) const;
  bool is_same_place(const ir::expr& offset, const ir::expr& other) const;
  bool has_one_value(const ir::array* target, const ir::expr& offset, const ir::expr& value) const;
  bool only_sets_flag(const ir::block& then, const ir::expr& offset) const;
  bool guards_same_store(const access& read, const access& write) const;
  ir::expr may_change_comparison(const access& write, const access& read) const;

  const ir::region& region_;
  const ir::counted_loop& loop_;
  array_set written_;
  definitions known_, exact_;
  std::map<const ir::stmt*, const ir::branch*> branch_around_; ///< for the statements of its first block
};

} // namespace pcc::analysis
