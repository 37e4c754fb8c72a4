// Every pass, under the name that pcc-opt and messages use.
#pragma once

#include "emit/compilation.hpp"
#include <span>

namespace pcc::driver {

struct pass {
  std::string_view name;
  bool (*run)(emit::compilation&); ///< returns whether it may have changed anything
};

std::span<const pass> all_passes();

} // namespace pcc::driver
