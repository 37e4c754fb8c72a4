// Accesses to one bit of a word, such as those to the elements of a std::vector<bool>.
#pragma once

#include "analysis/definitions.hpp"

namespace pcc::analysis {

/// A mask is a u64 with at most one bit set, which can be evaluated where the access is.
class single_bits {
public:
  explicit single_bits(const ir::block& body) : known_(body, true) {}

  /// Null unless `update` sets, clears or flips one bit.
  ir::expr mask_of(const ir::atomic_update& update) const;

  /// Nulls unless `e` takes one bit of a word that it loads, as `w[k] & 1 << b` and `w[k] >> b & 1` do.
  struct read {
    ir::expr load, mask;
  };
  read read_by(const ir::expr& e) const;

private:
  ir::expr if_single(const ir::expr& mask) const;

  definitions known_;
};

/// `b`, if `mask` is written as `1 << b`. Otherwise null.
ir::expr shift_of(ir::expr mask);

} // namespace pcc::analysis
