// Every pass, under the name that pcc-opt and messages use.
#pragma once

#include "emit/compilation.hpp"
#include "ir/verify.hpp"

#include <array>
#include <span>

namespace pcc::driver {

/// A pass takes IR of the stages from `first` to `last`.
struct stages {
  ir::stage first = ir::stage::isolated, last = ir::stage::isolated;
  std::optional<ir::stage> leaves; ///< if it brings the loop to another
};

struct pass {
  std::string_view name;
  bool (*run)(emit::compilation&); ///< returns whether it may have changed anything
  driver::stages stages;
  std::array<std::string_view, 2> after; ///< the passes whose results it reads, if they may not have run at its stage
};

std::span<const pass> all_passes();

/// Null if there is none.
const pass* find_pass(std::string_view name);

} // namespace pcc::driver
