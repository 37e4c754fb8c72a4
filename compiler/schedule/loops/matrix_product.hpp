// Contractions that matrix units can run: one sum of products, of doubles, of halves or of bytes.
#pragma once

#include "schedule/loops/contraction.hpp"

namespace pcc::schedule {

struct matrix_product {
  variable* sum = nullptr;
  bool subtracts = false;
  /// Each depends on the loop's index and on its own side. Halves and bytes have not been widened to the sum's type.
  expr row_factor, column_factor;
};

std::optional<matrix_product> as_matrix_product(const context& c, const contraction& whole);

} // namespace pcc::schedule
