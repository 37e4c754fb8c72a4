// Where a loop touches the user's memory, and in which iterations.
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

struct access {
  ir::array* array = nullptr;
  ir::expr offset;
  ir::type type = ir::type::u8;
  bool writes = false;
  std::optional<ir::op> atomic; ///< `exchange` for all that the program itself calls atomic
  ir::expr stored;
  std::string name; ///< what the source calls the array, or the member
  ir::location where;
  analysis::domain domain;
  const ir::stmt* owner = nullptr;
  std::vector<const ir::stmt*> inner_loops; ///< all those around it, inside the marked loop
  /// The tests within the owner's own expressions under which a load is evaluated.
  std::vector<ir::expr> conditions;
};

inline bool have_same_domain(const access& a, const access& b) { return a.domain == b.domain; }

/// Whether its offset is affine in the loops around it.
bool is_affine(const access& a, const ir::region& r);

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

struct accesses {
  /// In program order, without those that repeat a store which the same iteration is sure to have made.
  std::vector<access> list;
  std::vector<assumption> assumptions;
  /// For the expressions of the loop's statements: the same under the assumptions, with offsets and counts as
  /// polynomials. `list` is in these terms.
  std::map<const ir::expr*, ir::expr> written_out;
};

accesses find_accesses(const ir::region& r, const ir::counted_loop& loop);

} // namespace pcc::analysis
