// Index arithmetic in 32 bits, which a GPU does in one instruction instead of several.
#pragma once

#include "schedule/loops/nest.hpp"

#include <unordered_set>

namespace pcc::schedule {

struct narrowing {
  expr is_safe;         ///< a test for the plan
  variable_set indices; ///< of the loops whose counts that test bounds
};

/// Bounds every count, and every part of every offset that does not depend on data.
narrowing find_narrowing(const context& c, const std::vector<nest>& nests);

/// Which parts of a schedule of those nests fit in 32 bits wherever `is_safe` holds. A printer gives them a type of
/// their own, whose width is chosen when the program is compiled for a device.
class index_arithmetic {
public:
  /// `bounded` is narrowing::indices.
  index_arithmetic(const context& c, const variable_set& bounded);

  /// Whether the variable, which may be null, has that type.
  bool is_index(const variable* v) const;

  /// Whether `e` is made only of operations on indices, work-item ids and launch constants. If it is an offset, it
  /// fits.
  bool covers(const expr& e) const;
  /// Whether all steps to a `value` that is assigned to the index `v` fit, and not only the result.
  bool covers_definition(const variable* v, const expr& value) const;
  /// Whether `e` compares two values that fit.
  bool covers_comparison(const expr& e) const;

  /// Arithmetic on signed words, or a conversion between them. The other nodes of a covered expression are its leaves.
  static bool is_operation(const expr& e);

private:
  /// An index, give or take a small constant.
  bool is_small(const expr& e) const;

  const context* context_;
  std::unordered_set<const variable*> indices_;
};

} // namespace pcc::schedule
