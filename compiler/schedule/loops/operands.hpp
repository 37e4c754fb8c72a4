// Values that an inner loop loads, and that many iterations of the nest or of the loop can share.
#pragma once

#include "schedule/loops/context.hpp"

namespace pcc::schedule {

struct operand {
  expr value;               ///< of 32 or 64 bits
  variable* name = nullptr; ///< stands for it in the loop
};

using expr_test = std::function<bool(const expr&)>;

/// Takes the largest expressions that are `steady`, among those that the statements of `body` are sure to evaluate.
/// Those that read memory and are `wanted` give way to variables, whose names start with `name`.
std::vector<operand> extract_operands(const context& c, block& body, const std::string& name, const expr_test& steady,
                                      const expr_test& wanted);

} // namespace pcc::schedule
