// Which of the host compiler's options the translator gets too.
#pragma once
#include "arguments.hpp"

#include <functional>

namespace pcc::driver {

/// Leaves out what is known to mean nothing to a kernel, and what the host's macros and include paths already show.
/// All else is kept, so the translator honours it or refuses it. `describe_gcc` gives what the host prints about its
/// options for all languages, and is called only if Clang's tables lack one.
words shared_options(const std::vector<argument>& all, const std::function<std::string()>& describe_gcc);

} // namespace pcc::driver
