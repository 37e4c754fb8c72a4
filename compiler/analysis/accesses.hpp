// Where a loop touches the user's memory, and in which iterations.
#pragma once

#include "analysis/domain.hpp"

namespace pcc::analysis {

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
  std::optional<ir::op> commuting; ///< for an atomic update: its ir::commuting_operation
  ir::expr bit_offset;             ///< if it touches one bit, and indices and host values tell which: its number
};

inline bool have_same_domain(const access& a, const access& b) { return a.domain == b.domain; }

/// Whether its offset is affine in the loops around it.
bool is_affine(const access& a, const ir::region& r);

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
