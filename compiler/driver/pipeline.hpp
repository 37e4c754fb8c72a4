// From a loop's literal translation to its generated code.
#pragma once

#include "emit/compilation.hpp"

namespace pcc::driver {

class pass_manager;

/// Every pass, in order. Throws a refusal.
void run_pipeline(emit::compilation& c, pass_manager& run);

/// The same for a region from the front end.
void compile(emit::compilation& c);

} // namespace pcc::driver
