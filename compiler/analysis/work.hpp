// A rough count of the operations that a block does.
#pragma once

#include "ir/stmt.hpp"

namespace pcc::analysis {

/// A floating-point operation or load counts 1, and a math function its cost.
struct work_model {
  double per_block = 0, per_statement = 0, per_integer_load = 0;
  std::function<ir::expr(const ir::counted_loop&)> trips; ///< null if data decides
};

/// An f64, in terms of what `model.trips` returns.
ir::expr work_of(const ir::block& body, const work_model& model);

} // namespace pcc::analysis
