// From a loop's literal translation to its generated code.
#pragma once

#include "emit/compilation.hpp"

namespace pcc::driver {

/// Throws a refusal.
void compile(emit::compilation& c);

} // namespace pcc::driver
