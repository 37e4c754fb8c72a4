// The iterations in which something runs, and what is affine in them.
#pragma once

#include "ir/polynomial.hpp"
#include "ir/region.hpp"

namespace pcc::analysis {

/// The iterations in which something runs. Counts and guards use only loop indices and host values, as i64.
struct domain {
  struct loop {
    ir::variable* index = nullptr;
    ir::expr count;
    bool operator==(const loop& other) const { return index == other.index && same(count, other.count); }
  };
  std::vector<loop> loops; ///< the marked loop first; those whose count depends on data are left out
  std::vector<ir::expr> guards;
  bool exact = true; ///< nothing else decides whether it runs

  bool operator==(const domain& other) const;
};

/// A sum of invariant multiples of a domain's indices, and an invariant.
struct affine {
  std::vector<ir::polynomial> strides;
  ir::polynomial constant;
};

/// Whether `e` uses only the domain's indices and host values.
bool is_closed(const ir::expr& e, const domain& in, const ir::region& r);
std::optional<affine> affine_of(const ir::polynomial& p, const domain& in, const ir::region& r);

/// `region::is_invariant`, for what takes such a test.
inline auto invariance_in(const ir::region& r) {
  return [&r](const ir::expr& e) { return r.is_invariant(e); };
}

/// What a kernel takes for granted, so that 32-bit and unsigned arithmetic can be read as plain integers: that
/// `value` stays within [least, most]. Each launch tests it.
struct assumption {
  ir::polynomial value;
  std::int64_t least = 0, most = 0;
  analysis::domain domain;
  ir::location where;

  bool operator==(const assumption& other) const {
    return least == other.least && most == other.most && value == other.value && domain == other.domain;
  }
};

} // namespace pcc::analysis
