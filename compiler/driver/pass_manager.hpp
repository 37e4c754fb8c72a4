// Runs passes by name.
#pragma once

#include "driver/passes.hpp"

namespace pcc::driver {

class pass_manager {
public:
  explicit pass_manager(emit::compilation& subject) : subject_(subject) {}

  /// Returns whether the pass changed anything. With PCC_DEBUG_PASSES set, it then prints the IR.
  bool operator()(std::string_view name);

  /// Runs all of them, and returns whether any changed anything.
  bool operator()(std::initializer_list<std::string_view> names);

private:
  emit::compilation& subject_;
};

} // namespace pcc::driver
