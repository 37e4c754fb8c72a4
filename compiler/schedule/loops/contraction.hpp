// Nests like a matrix product: an inner loop over k that combines values of (i, k) with values of (k, j), in any way.
// In a convolution, each of the three indices stands for several loops.
#pragma once

#include "schedule/loops/operands.hpp"
#include "schedule/loops/split.hpp"

namespace pcc::schedule {

struct contraction_side {
  axis along;
  std::vector<operand> operands; ///< what a whole row or a whole column of iterations needs
};

struct contraction : single_loop {
  contraction_side rows, columns; ///< results are stored best along the columns
  std::vector<axis> batches;
  variable_set state; ///< what the three parts, and the iterations of the loop, hand on to each other
  int state_bytes = 0, widest_operand = 4;
  /// A linear inequality on the two indices, if the nest is a triangle. The parts and the operands test it themselves.
  expr inside = ir::boolean(true);
  expr condition = ir::boolean(true); ///< a launch constant, which must hold
  std::vector<expr> quotients;        ///< that take apart an index which stands for several loops

  /// Whether any point of this box of indices is in the nest.
  expr meets(const expr& first_row, const expr& last_row, const expr& first_column, const expr& last_column) const;
};

std::optional<contraction> as_contraction(context& c, const nest& n);

} // namespace pcc::schedule
