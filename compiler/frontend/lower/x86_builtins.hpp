// The builtins beneath those intrinsics of SSE and AVX that the language's own operators cannot express.
#pragma once

#include "frontend/lower/values.hpp"

namespace pcc::frontend {

/// Lane `k`, of the type `type`, of what __builtin_ia32_`name` gives. A scalar has one lane. Null for an unknown name.
ir::expr x86_lane(llvm::StringRef name, const std::vector<vector_value>& operands, std::size_t k, ir::type type);

} // namespace pcc::frontend
