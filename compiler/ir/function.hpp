// A function of the program, lowered once however often it is called.
#pragma once

#include "ir/kernel.hpp"

namespace pcc::ir {

/// It names nothing but its own symbols and the functions that it calls, so it means the same in any loop.
struct function {
  std::shared_ptr<ir::symbols> symbols = std::make_shared<ir::symbols>();
  std::string name;
  location where;
  std::vector<variable*> parameters;
  variable* result = nullptr; ///< the caller gets the value that it has at the end of `body`
  block body;
  /// Its locations have the sites from 1 to this. A call at site s stands for them with the sites from s + 1 on.
  int sites = 0;
};

/// The functions that `body` calls, directly or not. Each comes once, after those that it calls.
std::vector<const function*> functions_called(const block& body);

} // namespace pcc::ir
